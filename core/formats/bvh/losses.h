// What a BVH file cannot hold.
#pragma once

#include "core/formats/document.h"

namespace keyreel::bvh {

// In frames. Times that came from floats are this far from their frame in a long clip.
inline constexpr double kFrameTolerance = 0.01;

// Warns of each kind of thing that writing `document`, which has at most one clip, would drop or change.
void WarnOfLosses(const Document& document, Warnings& warnings);

// Whether any joint's rest transform has a rotation.
bool HasRestRotation(const Skeleton& skeleton);

// Whether any joint's scale is more than `tolerance` from 1, at rest or at a key.
bool HasScale(const Document& document, float tolerance);

}  // namespace keyreel::bvh
