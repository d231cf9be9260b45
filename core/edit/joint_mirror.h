// How one joint's keys become those of its mirror image. Each channel maps linearly, so the spans between keys do too.
#pragma once

#include <array>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/model/track.h"
#include "keyreel/playback/world.h"

namespace keyreel {

class JointMirror {
 public:
  // From joint `from` to joint `to`, reversing the world's `axis` (0 to 2). `rest` is the skeleton's, in the world.
  JointMirror(const Skeleton& skeleton, absl::Span<const WorldTransform> rest, int from, int to, int axis);

  // The same for the offsets of a key layer.
  JointMirror ForOffsets() const;

  absl::StatusOr<TrackPtr> Apply(v1::Channel channel, const Track& track) const;

 private:
  // A slope has no origin.
  void Apply(v1::Channel channel, bool slope, absl::Span<float> key) const;

  Transform from_;
  Transform to_;
  // From the axes of the one's parent to those of the other's, for translations and for rotations.
  glm::dmat3 move_{1.0};
  glm::dquat turn_{1.0, 0.0, 0.0, 0.0};
  // For each axis of `to`, the axis of `from` that lies along it.
  std::array<int, 3> axes_{0, 1, 2};
};

}  // namespace keyreel
