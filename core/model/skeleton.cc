#include "keyreel/model/skeleton.h"

#include <cmath>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "core/model/branches.h"
#include "core/model/name_list.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

absl::Status ValidateTransform(const Transform& transform) {
  const auto& [t, r, s] = transform;
  for (const float number : {t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z}) {
    if (!std::isfinite(number)) return Invalid("its transform holds NaN or infinity. Reset it.");
  }
  if (r == glm::quat(0, 0, 0, 0)) return Invalid("its rotation is all zeros. The identity is 0, 0, 0, 1.");
  return absl::OkStatus();
}

absl::Status ValidateJoint(const Joint& joint, int index, bool placeholder) {
  if (joint.parent < Joint::kNoParent || joint.parent >= index) {
    return Invalid("its parent does not come before it. List parents first, with no cycles.");
  }
  if (!v1::ScaleInheritance_IsValid(joint.scale_inheritance)) return Invalid("its scale inheritance is unknown.");
  if (placeholder && joint.rest != Transform{})
    return Invalid("it has a rest transform, which a placeholder's do not.");
  return ValidateTransform(joint.rest);
}

}  // namespace

bool Skeleton::operator==(const Skeleton& other) const {
  return joints == other.joints && placeholder == other.placeholder && sockets == other.sockets &&
         settings.SerializeAsString() == other.settings.SerializeAsString();
}

JointIndex IndexJoints(const Skeleton& skeleton) {
  JointIndex index;
  index.reserve(skeleton.joints.size());
  int position = 0;
  for (const Joint& joint : skeleton.joints) index.emplace(joint.name, position++);
  return index;
}

absl::Status Validate(const Skeleton& skeleton) {
  if (skeleton.joints.empty()) return Invalid("the skeleton has no joints. It needs at least one.");
  KEYREEL_RETURN_IF_ERROR(CheckCount(skeleton.joints.size(), kMaxJoints, "joints"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(skeleton.sockets.size(), kMaxSockets, "sockets"));
  absl::flat_hash_set<absl::string_view> joints;
  for (const Joint& joint : skeleton.joints) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("joint", joint.name));
    const absl::Status status = ValidateJoint(joint, static_cast<int>(joints.size()), skeleton.placeholder);
    if (!status.ok()) return About("joint " + Quoted(joint.name), status);
    if (!joints.insert(joint.name).second) return Invalid("two joints are named ", Quoted(joint.name), ". Rename one.");
  }
  absl::flat_hash_set<absl::string_view> sockets;
  for (const Socket& socket : skeleton.sockets) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("socket", socket.name));
    KEYREEL_RETURN_IF_ERROR(About("socket " + Quoted(socket.name), ValidateTransform(socket.offset)));
    if (!joints.contains(socket.joint)) {
      return Invalid("socket ", Quoted(socket.name), " is on joint ", Quoted(socket.joint), ", which does not exist.");
    }
    if (!sockets.insert(socket.name).second) {
      return Invalid("two sockets are named ", Quoted(socket.name), ". Rename one.");
    }
  }
  if (skeleton.settings.ByteSizeLong() == 0) return absl::OkStatus();
  return ValidateSettings(skeleton.settings, IndexJoints(skeleton));
}

absl::Status CheckFit(const Skeleton& from, const Skeleton& to) {
  if (to.placeholder && !from.placeholder) {
    return absl::FailedPreconditionError(
        "the skeleton is only a tree of Poses with no rest pose, so it cannot carry a clip that has a rig. "
        "Choose a skeleton that came from a rig.");
  }
  const JointIndex joints = IndexJoints(to);
  std::set<std::string> missing;
  std::set<std::string> moved;
  std::set<std::string> scaled;
  for (const Joint& joint : from.joints) {
    const auto found = joints.find(joint.name);
    if (found == joints.end()) {
      missing.insert(joint.name);
      continue;
    }
    const Joint& other = to.joints[found->second];
    if (ParentName(from, joint) != ParentName(to, other)) moved.insert(joint.name);
    if (!from.placeholder && joint.scale_inheritance != other.scale_inheritance) scaled.insert(joint.name);
  }
  std::vector<std::string> causes;
  if (!missing.empty()) causes.push_back("lacks " + ListNames(missing));
  if (!moved.empty()) causes.push_back("has another parent for " + ListNames(moved));
  if (!scaled.empty()) causes.push_back("inherits scale in another way at " + ListNames(scaled));
  if (causes.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("the joints do not fit: the skeleton ",
                                                    absl::StrJoin(causes, ", and "),
                                                    ". Choose a skeleton with the same joints and parents."));
}

}  // namespace keyreel
