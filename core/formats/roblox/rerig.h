// Bringing clips back onto a rig after other tools have changed the skeleton around them.
#pragma once

#include <optional>
#include <vector>

#include "core/formats/document.h"
#include "core/formats/roblox/conventions.h"

namespace keyreel::roblox {

// Where each joint rests in the world.
std::vector<Frame> RestFrames(const Skeleton& skeleton);

// For each joint, whether the clip takes it away from its rest. `index` is the skeleton's.
std::vector<bool> Displaced(const Clip& clip, const Skeleton& skeleton, const JointIndex& index);

// The clips of a valid document on the valid `rig`, matched by joint name, without a mesh. Keys and easings stay as
// they are, except where the motion of joints in between has to be baked in. A root that rests at the origin stays
// there, and its children take over its motion.
absl::StatusOr<Document> Rerig(const Document& document, const Skeleton& rig, Warnings& warnings);

// The Roblox rig within the document's skeleton, if there is one and its Poses would be wrong as the skeleton stands:
// it has nodes above it or leaf bones below it, or its root moves.
std::optional<Skeleton> BuriedRig(const Document& document, Warnings& warnings);

}  // namespace keyreel::roblox
