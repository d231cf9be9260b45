// The size and proportions of valid skeletons.
#pragma once

#include <vector>

#include "keyreel/model/skeleton.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// How far apart the extents of two skeletons can be if they have the SameRest, in metres.
inline constexpr double kExtentTolerance = 1.01e-4;

std::vector<WorldTransform> WorldRest(const Skeleton& skeleton);

// The mean distance of the joints from the origin at rest, or 0 if that is too large for a number.
double RestExtent(const Skeleton& skeleton);

// Whether a mesh that was made for one looks right on the other: the joints that they share are of about the same size
// and scale, however they are posed. Another unit, or a format that lost the joints' scale, makes this false.
bool SameBuild(const Skeleton& a, const Skeleton& b);

}  // namespace keyreel
