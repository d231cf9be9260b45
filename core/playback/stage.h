// What all the parts of one player share: the skeleton, the curves' names and the frames.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "keyreel/playback/player.h"

namespace keyreel::playback {

// Parts refer to it, so it stays where it is.
class Stage {
 public:
  explicit Stage(Skeleton skeleton);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  const Skeleton& skeleton() const { return skeleton_; }
  const JointIndex& joints() const { return joints_; }
  // With rotations of unit length.
  const std::vector<Transform>& rest() const { return rest_; }

  // Gives a new name the next index. Frames have no room for it until FitFrames.
  size_t CurveIndex(const std::string& name);
  const std::vector<std::string>& curve_names() const { return curve_names_; }

  // It lasts as long as the stage.
  Frame& NewFrame();
  void FitFrames();

  // Makes `frame` drive nothing: the rest pose, or no difference.
  void Clear(bool difference, Frame& frame) const;
  void ClearCurves(Frame& frame) const;

  // Adds `weight` of a difference to `frame`, which may itself be a difference in the same space.
  void Add(v1::AdditiveType space, const Frame& difference, float weight, bool onto_difference, Frame& frame) const;

  // The first joint that any clip takes root motion from.
  int root_joint() const { return root_joint_; }
  void NoteRootJoint(int joint);

  // For use within one call, with one entry for each joint.
  std::vector<Transform>& scratch_transforms() { return scratch_transforms_; }
  LocalPose& scratch_pose() { return scratch_pose_; }

 private:
  Skeleton skeleton_;
  JointIndex joints_;
  std::vector<Transform> rest_;
  LocalPose rest_pose_;
  LocalPose identity_;
  std::vector<std::string> curve_names_;
  absl::flat_hash_map<std::string, size_t> curves_;
  std::deque<Frame> frames_;
  int root_joint_ = Joint::kNoParent;
  std::vector<Transform> scratch_transforms_;
  LocalPose scratch_pose_;
};

// The same transform with a rotation of unit length.
Transform Normalized(Transform transform);

}  // namespace keyreel::playback
