// The XML form: .rbxmx and .rbxlx.
#pragma once

#include <vector>

#include "core/formats/roblox/instance.h"
#include "core/platform/bytes.h"

namespace keyreel::roblox {

// The instances at the top, with the properties that IsWanted. Errors give the line.
absl::StatusOr<std::vector<Instance>> ReadXml(const ByteSource& bytes);

// No value may be Unread or a Ref, and the name of every class and property IsIdentifier.
absl::Status WriteXml(const std::vector<Instance>& instances, ByteSink& sink);

}  // namespace keyreel::roblox
