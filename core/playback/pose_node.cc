#include "core/playback/pose_node.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/messages.h"
#include "core/playback/frame_mixing.h"
#include "keyreel/playback/blend.h"

namespace keyreel::playback {
namespace {

void Override(const v1::AssetPose& pose, Stage& stage, Frame& frame) {
  for (const v1::JointTransform& it : pose.joints()) {
    const auto joint = stage.joints().find(it.joint());
    if (joint == stage.joints().end()) continue;
    frame.pose.Set(joint->second, Normalized(FromMessage(it.transform())));
    frame.joint_weights[joint->second] = 1;
  }
  for (const v1::NamedNumber& curve : pose.curves()) {
    const size_t index = stage.CurveIndex(curve.name());
    frame.curves[index] = static_cast<float>(curve.value());
    frame.curve_weights[index] = 1;
  }
}

}  // namespace

PoseNode::PoseNode(const v1::ClipSettings& settings, const v1::PoseAsset& asset, std::vector<Frame*> poses,
                   Stage& stage)
    : Node(settings),
      stage_(stage),
      additive_(asset.additive()),
      poses_(std::move(poses)),
      base_(stage.NewFrame()),
      under_(stage.NewFrame()) {
  for (const v1::AssetPose& pose : asset.poses()) {
    AddInput(pose.name(), 0);
    for (const v1::NamedNumber& curve : pose.curves()) stage.CurveIndex(curve.name());
  }
  stage.FitFrames();
  for (int index = 0; index < asset.poses_size(); ++index) {
    Override(asset.poses(index), stage, *poses_[index]);
    if (asset.poses(index).name() == asset.base_pose()) base_ = *poses_[index];
  }
  if (!additive_) return;
  for (Frame* pose : poses_) {
    MakeAdditive(base_.pose, pose->pose);
    AddCurves(base_, -1, *pose);
  }
}

Stride PoseNode::Advance(double seconds, const Cue& /*cue*/) {
  time_ += seconds * std::abs(rate());
  return {};
}

void PoseNode::Evaluate(Form form, Frame& frame) {
  if (additive_ && form == Form::kDifference) {
    stage_.Clear(true, frame);
  } else {
    frame = base_;
  }
  PutOver(frame);
}

void PoseNode::PutOver(Frame& frame) {
  if (additive_) {
    for (size_t pose = 0; pose < poses_.size(); ++pose) {
      stage_.Add(additive(), *poses_[pose], static_cast<float>(input(pose)), false, frame);
    }
    return;
  }
  double total = 0;
  for (const double weight : inputs()) total += std::max(weight, 0.0);
  if (total == 0) return;
  under_ = frame;
  ClearFrameSum(frame);
  for (size_t pose = 0; pose < poses_.size(); ++pose) {
    AddDriven(*poses_[pose], static_cast<float>(input(pose) / std::max(total, 1.0)), frame);
  }
  FillFrom(under_, frame);
}

}  // namespace keyreel::playback
