#include "core/playback/retargeting.h"

#include "core/model/messages.h"
#include "core/playback/rotation.h"

namespace keyreel::playback {
namespace {

using Transforms = google::protobuf::RepeatedPtrField<v1::JointTransform>;

// In metres. A shorter bone has no direction, and no ratio to another.
constexpr float kShortestBone = 1e-6F;

const Transforms& SourcePose(const Skeleton& own, const v1::ClipSettings& settings, const Skeleton& target) {
  for (const Skeleton* skeleton : {&own, &target}) {
    for (const v1::RetargetPose& pose : skeleton->settings.retarget_poses()) {
      if (pose.name() == settings.retarget_source()) return pose.joints();
    }
  }
  return settings.retarget_source_asset_reference_pose();
}

}  // namespace

Retargeting::Retargeting(const Skeleton& own, const v1::ClipSettings& settings, const ClipKeys& keys,
                         const Stage& stage) {
  const auto& modes = stage.skeleton().settings.retarget_modes();
  if (modes.empty()) return;
  absl::flat_hash_map<absl::string_view, Transform> authored;
  for (const v1::JointTransform& it : SourcePose(own, settings, stage.skeleton())) {
    authored[it.joint()] = Normalized(FromMessage(it.transform()));
  }
  for (const v1::JointRetargeting& mode : modes) {
    if (mode.value() <= v1::RETARGET_MODE_ANIMATION) continue;
    const int joint = stage.joints().at(mode.name());
    Rule rule{joint, mode.value(), keys.Rest(joint), stage.rest()[joint]};
    // A channel without a track is at the rest of the clip's skeleton, whatever the clip was authored on.
    if (const auto found = authored.find(mode.name()); found != authored.end()) {
      if (keys.HasTrack(joint, v1::CHANNEL_TRANSLATION)) rule.source.translation = found->second.translation;
      if (keys.HasTrack(joint, v1::CHANNEL_ROTATION)) rule.source.rotation = found->second.rotation;
      if (keys.HasTrack(joint, v1::CHANNEL_SCALE)) rule.source.scale = found->second.scale;
    }
    const float from = glm::length(rule.source.translation);
    const float to = glm::length(rule.target.translation);
    if (from > kShortestBone && to > kShortestBone) {
      rule.ratio = to / from;
      rule.arc = glm::quat(ShortestArc(rule.source.translation, rule.target.translation));
    }
    rules_.push_back(rule);
  }
}

Transform Retargeting::Rule::Apply(Transform local) const {
  if (mode == v1::RETARGET_MODE_SKELETON) local.translation = target.translation;
  if (mode == v1::RETARGET_MODE_ANIMATION_SCALED) local.translation *= ratio;
  if (mode == v1::RETARGET_MODE_ORIENT_AND_SCALE) local.translation = ratio * (arc * local.translation);
  if (mode != v1::RETARGET_MODE_ANIMATION_RELATIVE) return local;
  local.translation += target.translation - source.translation;
  local.rotation = glm::normalize(local.rotation * glm::conjugate(source.rotation) * target.rotation);
  for (int axis = 0; axis < 3; ++axis) {
    if (source.scale[axis] != 0) local.scale[axis] *= target.scale[axis] / source.scale[axis];
  }
  return local;
}

void Retargeting::Apply(LocalPose& pose) const {
  for (const Rule& rule : rules_) pose.Set(rule.joint, rule.Apply(pose.Get(rule.joint)));
}

Transform Retargeting::Apply(int joint, const Transform& local) const {
  for (const Rule& rule : rules_) {
    if (rule.joint == joint) return rule.Apply(local);
  }
  return local;
}

void Retargeting::ApplyToDifference(LocalPose& difference) const {
  for (const Rule& rule : rules_) {
    if (rule.mode != v1::RETARGET_MODE_SKELETON && rule.mode != v1::RETARGET_MODE_ANIMATION_SCALED) continue;
    Transform local = difference.Get(rule.joint);
    local.translation *= rule.mode == v1::RETARGET_MODE_SKELETON ? 0 : rule.ratio;
    difference.Set(rule.joint, local);
  }
}

}  // namespace keyreel::playback
