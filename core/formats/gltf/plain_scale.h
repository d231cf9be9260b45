// glTF has one way to inherit scale, the plain matrix product. These give transforms that play the same under it,
// except that they cannot shear.
#pragma once

#include <map>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"

namespace keyreel::gltf {

// The joints alone, as nodes can hold them: inheriting plainly, and with unit rotations.
Skeleton PlainSkeleton(const Skeleton& skeleton);

// Baked tracks for the translations and scales that would otherwise play differently on `plain`, which is
// PlainSkeleton(skeleton).
absl::StatusOr<std::map<TrackTarget, TrackPtr>> BakePlainScale(const Skeleton& skeleton, const Skeleton& plain,
                                                               const Clip& clip);

}  // namespace keyreel::gltf
