// Playing a clip on other proportions than it was authored on, by each joint's retargeting mode.
#pragma once

#include <vector>

#include "core/playback/clip_keys.h"

namespace keyreel::playback {

class Retargeting {
 public:
  // From the retarget source that `settings` choose for a clip on `own`, to the stage's rest pose.
  Retargeting(const Skeleton& own, const v1::ClipSettings& settings, const ClipKeys& keys, const Stage& stage);

  void Apply(LocalPose& pose) const;
  Transform Apply(int joint, const Transform& local) const;
  void ApplyToDifference(LocalPose& difference) const;

 private:
  struct Rule {
    int joint;
    v1::RetargetMode mode;
    Transform source;
    Transform target;
    // Of the target's bone to the source's, and the shortest turn from the one to the other.
    float ratio = 1;
    glm::quat arc{1, 0, 0, 0};

    Transform Apply(Transform local) const;
  };

  // For the joints that do not play unchanged.
  std::vector<Rule> rules_;
};

}  // namespace keyreel::playback
