// What a Roblox clip says beyond Keyreel's model, as the bytes of an opaque field.
//
// They hold a tree of instances: a Keyframe in a KeyframeRecord, and the KeyframeSequence without its Keyframes in a
// Clip. An instance that the model does hold is a stub, which marks its place in the tree and keeps only what the model
// lacks.
#pragma once

#include <optional>
#include <string>

#include "core/formats/roblox/findings.h"
#include "core/formats/roblox/instance.h"

namespace keyreel::roblox {

// A stub's property that names its joint, curve or event. No real property has such a name.
inline constexpr absl::string_view kStubKey = "$";

// Marks `instance` as standing for `key`, which then is its name too unless it keeps another.
void MakeStub(const std::string& key, Instance& instance);

// Leaves out values that are Unread or Refs, which it notes.
std::string EncodeOpaque(const Instance& instance, Findings& findings);

// Nothing if the bytes are some other tool's. Damaged and newer ones are an error, as is another class. The result can
// be written once its stubs are filled.
absl::StatusOr<std::optional<Instance>> DecodeOpaque(absl::string_view bytes, absl::string_view class_name);

}  // namespace keyreel::roblox
