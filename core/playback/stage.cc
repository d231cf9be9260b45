#include "core/playback/stage.h"

#include <algorithm>
#include <utility>

#include "core/playback/frame_mixing.h"
#include "core/playback/rotation.h"
#include "keyreel/playback/blend.h"

namespace keyreel::playback {

Transform Normalized(Transform transform) {
  transform.rotation = glm::quat(Unit(transform.rotation));
  return transform;
}

Stage::Stage(Skeleton skeleton)
    : skeleton_(std::move(skeleton)), joints_(IndexJoints(skeleton_)), identity_(skeleton_.joints.size()) {
  for (const Joint& joint : skeleton_.joints) rest_.push_back(Normalized(joint.rest));
  scratch_pose_ = rest_pose_ = LocalPose(rest_);
  scratch_transforms_ = rest_;
}

size_t Stage::CurveIndex(const std::string& name) {
  const auto [entry, added] = curves_.emplace(name, curve_names_.size());
  if (added) curve_names_.push_back(name);
  return entry->second;
}

Frame& Stage::NewFrame() {
  Clear(false, frames_.emplace_back());
  return frames_.back();
}

void Stage::FitFrames() {
  for (Frame& frame : frames_) {
    frame.curves.resize(curve_names_.size());
    frame.curve_weights.resize(curve_names_.size());
  }
}

void Stage::Clear(bool difference, Frame& frame) const {
  frame.pose = difference ? identity_ : rest_pose_;
  frame.joint_weights.assign(rest_.size(), 0);
  ClearCurves(frame);
}

void Stage::ClearCurves(Frame& frame) const {
  frame.curves.assign(curve_names_.size(), 0);
  frame.curve_weights.assign(curve_names_.size(), 0);
}

void Stage::Add(v1::AdditiveType space, const Frame& difference, float weight, bool onto_difference,
                Frame& frame) const {
  if (weight == 0) return;
  if (space == v1::ADDITIVE_TYPE_MESH_SPACE && !onto_difference) {
    ApplyMeshSpaceAdditive(skeleton_, difference.pose, weight, frame.pose);
  } else {
    ApplyAdditive(difference.pose, weight, frame.pose);
  }
  AddCurves(difference, weight, frame);
}

void Stage::NoteRootJoint(int joint) {
  root_joint_ = root_joint_ == Joint::kNoParent ? joint : std::min(root_joint_, joint);
}

}  // namespace keyreel::playback
