// An asset's properties by name, as `keyreel set` and `inspect` have them. docs/properties.md lists them.
#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/formats/json/message_json.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Gives the skeleton of an ID or a file.
using SkeletonLoader = absl::FunctionRef<absl::StatusOr<Skeleton>(const std::string&)>;

// Makes each PATH=VALUE assignment to the bundle's clip or composition, or else to its skeleton, as SetByPath does.
// Events are put in time order after the last, so an index means one event throughout. A reference gets only the ID
// that was given, so the bundle then needs linking, which also validates it.
absl::Status SetProperties(absl::Span<const std::string> assignments, SkeletonLoader load, Bundle& bundle,
                           std::vector<std::string>* notes = nullptr);

// The properties of a clip that are worked out, and cannot be set.
Json ReadOnlyProperties(const Clip& clip, const Skeleton& skeleton);

// One of a joint's attributes.
Json ValueOf(const v1::JointAttribute& attribute);

}  // namespace keyreel
