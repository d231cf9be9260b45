#include "tests/core/edit/motion.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/support/samples.h"

namespace keyreel {

WorldTransform WorldAt(const Bundle& bundle, const std::string& joint, double seconds) {
  std::vector<Transform> pose = RestPose(bundle.skeleton);
  const bool step = bundle.clip->settings.interpolation() == v1::INTERPOLATION_STEP;
  ClipSampler(bundle.skeleton, *bundle.clip, {.step = step, .layers = true}).SamplePose(seconds, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(bundle.skeleton, pose, absl::MakeSpan(world));
  return world[IndexJoints(bundle.skeleton).at(joint)];
}

glm::quat Turn(float degrees, const glm::vec3& axis) { return glm::angleAxis(glm::radians(degrees), axis); }

Pose Slide(const std::string& name, float x, v1::Easing easing) {
  return {.name = name, .delta = {.translation = {x, 0, 0}}, .easing = easing};
}

Pose Through(const std::string& name, Pose child) {
  Pose pose{.name = name, .weight = 0};
  pose.children.push_back(std::move(child));
  return pose;
}

Skeleton BentSkeleton() {
  Skeleton skeleton = ArmSkeleton();
  skeleton.joints[1].rest.rotation = Turn(90);
  skeleton.joints[1].rest.scale = {2, 2, 2};
  skeleton.joints[2].rest.rotation = Turn(30, {1, 0, 0});
  return skeleton;
}

glm::dvec3 PositionAt(const Bundle& bundle, const std::string& joint, double seconds) {
  return WorldAt(bundle, joint, seconds).position;
}

double MotionGap(const Bundle& a, const Bundle& b, int samples) {
  double gap = 0;
  for (int sample = 0; sample <= samples; ++sample) {
    const double seconds = a.clip->length * sample / samples;
    for (const Joint& joint : a.skeleton.joints) {
      const glm::dmat4 difference = WorldAt(a, joint.name, seconds).Matrix() - WorldAt(b, joint.name, seconds).Matrix();
      for (int column = 0; column < 4; ++column) {
        const double length = glm::length(difference[column]);
        gap = std::isnan(length) ? HUGE_VAL : std::max(gap, length);
      }
    }
  }
  return gap;
}

}  // namespace keyreel
