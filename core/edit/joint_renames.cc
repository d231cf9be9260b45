#include "core/edit/joint_renames.h"

#include <algorithm>
#include <utility>

namespace keyreel {
namespace {

void Rename(const JointRenames& renames, std::string* joint) { *joint = NewName(renames, *joint); }

void RenameTracks(const JointRenames& renames, std::map<TrackTarget, TrackPtr>& tracks) {
  for (auto& [target, track] : std::exchange(tracks, {}))
    tracks[{NewName(renames, target.joint), target.channel}] = std::move(track);
}

}  // namespace

const std::string& NewName(const JointRenames& renames, const std::string& joint) {
  const auto found = renames.find(joint);
  return found == renames.end() ? joint : found->second;
}

Skeleton RenameJoints(const JointRenames& renames, Skeleton skeleton) {
  for (Joint& joint : skeleton.joints) Rename(renames, &joint.name);
  for (Socket& socket : skeleton.sockets) Rename(renames, &socket.joint);
  v1::SkeletonSettings& settings = skeleton.settings;
  for (v1::RetargetPose& pose : *settings.mutable_retarget_poses()) {
    for (v1::JointTransform& joint : *pose.mutable_joints()) Rename(renames, joint.mutable_joint());
  }
  for (v1::JointRetargeting& mode : *settings.mutable_retarget_modes()) Rename(renames, mode.mutable_name());
  for (v1::MirrorTable& table : *settings.mutable_mirror_tables()) {
    for (v1::NamedText& pair : *table.mutable_joints()) {
      for (std::string* joint : {pair.mutable_name(), pair.mutable_value()}) Rename(renames, joint);
    }
  }
  for (v1::Limb& limb : *settings.mutable_limbs()) {
    for (std::string* joint : {limb.mutable_upper(), limb.mutable_lower(), limb.mutable_end()}) Rename(renames, joint);
  }
  return skeleton;
}

Clip RenameJoints(const JointRenames& renames, Clip clip) {
  RenameTracks(renames, clip.tracks);
  for (KeyLayer& layer : clip.layers) RenameTracks(renames, layer.tracks);
  for (v1::JointAttribute& attribute : clip.attributes) Rename(renames, attribute.mutable_joint());
  std::sort(clip.attributes.begin(), clip.attributes.end(), ComesBefore);
  for (v1::KeyframeRecord& keyframe : clip.keyframes) {
    for (v1::PoseRecord& pose : *keyframe.mutable_poses()) Rename(renames, pose.mutable_joint());
  }
  if (clip.settings.has_root_joint()) Rename(renames, clip.settings.mutable_root_joint());
  for (v1::JointTransform& joint : *clip.settings.mutable_retarget_source_asset_reference_pose())
    Rename(renames, joint.mutable_joint());
  return clip;
}

absl::StatusOr<MeshPtr> RenameJoints(const JointRenames& renames, const MeshPtr& mesh) {
  if (!mesh || renames.empty()) return mesh;
  v1::Mesh data = mesh->data();
  for (v1::MeshPart& part : *data.mutable_parts()) Rename(renames, part.mutable_joint());
  for (v1::Skin& skin : *data.mutable_skins()) {
    for (std::string& joint : *skin.mutable_joints()) Rename(renames, &joint);
  }
  return Mesh::Create(std::move(data));
}

}  // namespace keyreel
