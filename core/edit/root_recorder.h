// Putting root motion back into the root's keys, so that a baked clip gives the same motion.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "keyreel/model/skeleton.h"
#include "keyreel/playback/root_motion.h"
#include "keyreel/playback/world.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

class RootRecorder {
 public:
  // With Joint::kNoParent it does nothing. It refers to `skeleton`.
  RootRecorder(const Skeleton& skeleton, int root) : skeleton_(skeleton), root_(root) {}

  // Moves the root of the next pose by all the motion so far, of which `step` is the latest.
  void Carry(const RootMotion& step, std::vector<Transform>& pose);

  // Turns root motion on, unless the root also moved in the poses themselves, which one track cannot tell apart.
  void Finish(v1::ClipSettings& settings, std::vector<std::string>& warnings) const;

 private:
  const Skeleton& skeleton_;
  int root_;
  RootMotion travelled_;
  // These three are of the first pose.
  std::optional<Transform> lock_;
  WorldTransform above_;
  RootMotion start_;
  bool locked_ = true;
  bool scales_ = false;
};

}  // namespace keyreel
