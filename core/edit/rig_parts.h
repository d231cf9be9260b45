// What the files of the control rig share.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "core/edit/editable.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// The first joint after the character's own.
inline constexpr char kRigJoint[] = "Control Rig";

inline std::string TargetName(const std::string& limb) { return limb + " IK"; }
inline std::string PoleName(const std::string& limb) { return limb + " Pole"; }

// A clip's keys and layers, with none of its other settings.
class KeyedPoses {
 public:
  KeyedPoses(const Skeleton& skeleton, const Clip& clip)
      : sampler_(skeleton, clip, {.step = HoldsKeys(clip), .layers = true}), rest_(RestPose(skeleton)) {}

  std::vector<Transform> At(double seconds) const {
    std::vector<Transform> pose = rest_;
    sampler_.SamplePose(seconds, absl::MakeSpan(pose));
    return pose;
  }

  std::map<std::string, float> CurvesAt(double seconds) const {
    std::vector<float> values(sampler_.curve_names().size());
    sampler_.SampleCurves(seconds, absl::MakeSpan(values));
    std::map<std::string, float> curves;
    for (size_t curve = 0; curve < values.size(); ++curve) curves[sampler_.curve_names()[curve]] = values[curve];
    return curves;
  }

 private:
  ClipSampler sampler_;
  std::vector<Transform> rest_;
};

inline std::vector<WorldTransform> WorldOf(const Skeleton& skeleton, absl::Span<const Transform> pose) {
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(world));
  return world;
}

// A point of the world in the space of `parent`. Along an axis that is scaled to nothing, it is not finite.
inline glm::dvec3 Within(const WorldTransform& parent, const glm::dvec3& point) {
  return glm::inverse(parent.basis) * (point - parent.position);
}

// The local transform that puts a child of `parent` at that position and rotation.
inline Transform PlacedUnder(const WorldTransform& parent, const glm::dvec3& position, const glm::dquat& rotation) {
  return {Within(parent, position), glm::quat(glm::conjugate(parent.rotation) * rotation)};
}

}  // namespace keyreel
