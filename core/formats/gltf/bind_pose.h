// The pose that a file's skins were bound in.
#pragma once

#include <vector>

#include "core/formats/gltf/hierarchy.h"
#include "core/formats/gltf/input.h"

namespace keyreel::gltf {

// Sixteen finite numbers for each of the skin's joints. They are the identity if the skin has none.
absl::StatusOr<std::vector<float>> ReadInverseBindMatrices(Input& input, size_t skin);

// The hierarchy's skeleton, with the bind pose as its rest. A translation, rotation or scale keeps its node's own bits
// where the two agree to rounding, or where no skin binds it.
absl::StatusOr<Skeleton> ReadBindPose(Input& input, const Hierarchy& hierarchy);

}  // namespace keyreel::gltf
