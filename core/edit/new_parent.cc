#include "core/edit/new_parent.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "core/edit/build.h"
#include "core/edit/joint_path.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// The new joint is retargeted as its child is, and is mirrored if its child is.
void ListBeside(const std::string& child, const std::string& name, v1::SkeletonSettings& settings) {
  for (int mode = 0, count = settings.retarget_modes_size(); mode < count; ++mode) {
    if (settings.retarget_modes(mode).name() != child) continue;
    v1::JointRetargeting& added = *settings.add_retarget_modes();
    added.set_name(name);
    added.set_value(settings.retarget_modes(mode).value());
  }
  for (v1::MirrorTable& table : *settings.mutable_mirror_tables()) {
    const auto lists_child = [&](const v1::NamedText& pair) { return pair.name() == child || pair.value() == child; };
    if (std::none_of(table.joints().begin(), table.joints().end(), lists_child)) continue;
    v1::NamedText& pair = *table.add_joints();
    pair.set_name(name);
    pair.set_value(name);
  }
}

}  // namespace

absl::Status InsertParent(const std::vector<int>& children, const std::string& name, const glm::dvec3& position,
                          Bundle& bundle) {
  KEYREEL_RETURN_IF_ERROR(ValidateLabel("joint", name));
  v1::ClipSettings& settings = bundle.clip->settings;
  if (settings.has_ref_pose_seq() || settings.has_preview_pose_asset()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "its ", settings.has_ref_pose_seq() ? "ref_pose_seq" : "preview_pose_asset",
        " would not fit a skeleton with a new joint. Clear that setting, give both a root, and set it again."));
  }
  std::vector<Joint>& joints = bundle.skeleton.joints;
  const Joint old = joints[children.front()];
  const WorldTransform above =
      old.parent == Joint::kNoParent ? WorldTransform() : WorldRest(bundle.skeleton)[old.parent];
  // In the children's own mode, and with a scale of 1, it hands on the scale that they had.
  Joint added{.name = name, .parent = old.parent, .scale_inheritance = old.scale_inheritance};
  bool exact = true;
  added.rest.translation = LocalFor(above, {}, position, above.basis, exact).translation;
  const WorldTransform between = Attach(above, added.rest, added.scale_inheritance);
  const auto move_under = [&](Transform local) {
    local.translation = LocalFor(between, {}, Attach(above, local).position, between.basis, exact).translation;
    return local;
  };
  const int place = *std::min_element(children.begin(), children.end());
  for (Joint& joint : joints) joint.parent += joint.parent >= place ? 1 : 0;
  std::set<std::string> moved;
  for (const int child : children) {
    joints[child].rest = move_under(joints[child].rest);
    joints[child].parent = place;
    moved.insert(joints[child].name);
  }
  if (!exact) return UnevenScale(old.name);
  joints.insert(joints.begin() + place, std::move(added));

  const auto follow = [&](google::protobuf::RepeatedPtrField<v1::JointTransform>& pose) {
    for (v1::JointTransform& joint : pose) {
      if (moved.contains(joint.joint()))
        *joint.mutable_transform() = ToMessage(move_under(FromMessage(joint.transform())));
    }
  };
  for (v1::RetargetPose& pose : *bundle.skeleton.settings.mutable_retarget_poses()) follow(*pose.mutable_joints());
  follow(*settings.mutable_retarget_source_asset_reference_pose());
  ListBeside(old.name, name, bundle.skeleton.settings);
  return absl::OkStatus();
}

}  // namespace keyreel
