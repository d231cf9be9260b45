#include "core/edit/rehang.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "core/edit/bind_by_name.h"
#include "core/edit/build.h"
#include "core/model/messages.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// Parents first, and otherwise as they were.
absl::StatusOr<std::vector<int>> OrderOf(const Skeleton& skeleton, const std::vector<int>& parents) {
  std::vector<int> order;
  std::vector<bool> listed(parents.size());
  for (int joint = 0; joint < std::ssize(parents); ++joint) {
    if (parents[joint] == kRemovedJoint) continue;
    std::vector<int> chain;
    for (int next = joint; next != Joint::kNoParent && !listed[next]; next = parents[next]) {
      if (chain.size() == parents.size())
        return Invalid("joint ", Quoted(skeleton.joints[next].name), " would hang from itself. Give another parent.");
      chain.push_back(next);
    }
    for (const int next : chain) listed[next] = true;
    order.insert(order.end(), chain.rbegin(), chain.rend());
  }
  if (order.empty()) return Invalid("no joint would be left. Leave out fewer.");
  return order;
}

template <typename Entry>
bool HasName(const google::protobuf::RepeatedPtrField<Entry>& list, const std::string& name) {
  return absl::c_any_of(list, [&](const Entry& entry) { return entry.name() == name; });
}

void CarrySockets(const Skeleton& from, Skeleton& to, std::vector<std::string>& warnings) {
  const JointIndex own = IndexJoints(from);
  const std::vector<int> shared = NearestShared(from, to);
  const std::vector<WorldTransform> world = WorldRest(from);
  for (Socket socket : from.sockets) {
    if (absl::c_any_of(to.sockets, [&](const Socket& other) { return other.name == socket.name; })) continue;
    const int joint = own.at(socket.joint);
    if (shared[joint] == Joint::kNoParent) {
      warnings.push_back(absl::StrCat("left out the socket ", Quoted(socket.name), ", as its joint is gone."));
      continue;
    }
    if (shared[joint] != joint) {
      socket.offset =
          LocalUnder(world[shared[joint]], Attach(world[joint], socket.offset), v1::SCALE_INHERITANCE_UNSPECIFIED);
      socket.joint = from.joints[shared[joint]].name;
      warnings.push_back(absl::StrCat("the socket ", Quoted(socket.name), " now follows ", Quoted(socket.joint),
                                      ", as its joint is gone."));
    }
    to.sockets.push_back(std::move(socket));
  }
}

}  // namespace

absl::StatusOr<Skeleton> Rehang(const Skeleton& skeleton, std::vector<int> parents) {
  for (int& parent : parents) {
    while (parent >= 0 && parents[parent] == kRemovedJoint) parent = skeleton.joints[parent].parent;
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<int> order, OrderOf(skeleton, parents));
  const std::vector<WorldTransform> old_world = WorldRest(skeleton);
  Skeleton result{.placeholder = skeleton.placeholder};
  std::vector<WorldTransform> world;
  world.reserve(order.size());
  std::vector<int> places(parents.size());
  std::vector<bool> moved(parents.size());
  for (const int index : order) {
    Joint joint = skeleton.joints[index];
    const int parent = parents[index];
    // A moved parent has taken other scales into its own, which such a child would no longer inherit.
    moved[index] = parent != joint.parent || (parent != Joint::kNoParent && moved[parent] &&
                                              joint.scale_inheritance == v1::SCALE_INHERITANCE_IGNORE_PARENT);
    joint.parent = parent == Joint::kNoParent ? parent : places[parent];
    const WorldTransform above = parent == Joint::kNoParent ? WorldTransform() : world[joint.parent];
    if (moved[index] && !skeleton.placeholder)
      joint.rest = LocalUnder(above, old_world[index], joint.scale_inheritance);
    places[index] = static_cast<int>(world.size());
    world.push_back(Attach(above, joint.rest, joint.scale_inheritance));
    result.joints.push_back(std::move(joint));
  }
  KEYREEL_RETURN_IF_ERROR(Validate(result));
  return result;
}

std::vector<int> NearestShared(const Skeleton& from, const Skeleton& to) {
  const JointIndex kept = IndexJoints(to);
  std::vector<int> shared;
  shared.reserve(from.joints.size());
  for (const Joint& joint : from.joints) {
    const int above = joint.parent == Joint::kNoParent ? joint.parent : shared[joint.parent];
    shared.push_back(kept.contains(joint.name) ? static_cast<int>(shared.size()) : above);
  }
  return shared;
}

JointTransforms CarryPose(const JointTransforms& pose, const Skeleton& from, const Skeleton& to) {
  const JointIndex own = IndexJoints(from);
  Skeleton posed{.joints = from.joints};
  std::vector<bool> listed(from.joints.size());
  for (const v1::JointTransform& joint : pose) {
    const auto found = own.find(joint.joint());
    if (found == own.end()) continue;
    posed.joints[found->second].rest = FromMessage(joint.transform());
    listed[found->second] = true;
  }
  const std::vector<WorldTransform> from_world = WorldRest(posed);
  std::vector<WorldTransform> world;
  world.reserve(to.joints.size());
  JointTransforms carried;
  for (const Joint& joint : to.joints) {
    const WorldTransform parent = joint.parent == Joint::kNoParent ? WorldTransform() : world[joint.parent];
    const auto match = own.find(joint.name);
    if (match == own.end()) {
      world.push_back(Attach(parent, joint.rest, joint.scale_inheritance));
      continue;
    }
    world.push_back(from_world[match->second]);
    const Joint& before = posed.joints[match->second];
    const bool hangs_alike = before.parent == Joint::kNoParent || joint.parent == Joint::kNoParent
                                 ? before.parent == joint.parent
                                 : from.joints[before.parent].name == to.joints[joint.parent].name;
    if (hangs_alike && !listed[match->second]) continue;
    v1::JointTransform& entry = *carried.Add();
    entry.set_joint(joint.name);
    *entry.mutable_transform() =
        ToMessage(hangs_alike ? before.rest : LocalUnder(parent, world.back(), joint.scale_inheritance));
  }
  return carried;
}

Skeleton CarrySocketsAndSettings(const Skeleton& from, Skeleton to, std::vector<std::string>& warnings) {
  CarrySockets(from, to, warnings);
  const JointIndex kept = IndexJoints(to);
  v1::SkeletonSettings& settings = to.settings;
  for (const v1::RetargetPose& pose : from.settings.retarget_poses()) {
    if (HasName(settings.retarget_poses(), pose.name())) continue;
    *(*settings.add_retarget_poses() = pose).mutable_joints() = CarryPose(pose.joints(), from, to);
  }
  for (const v1::JointRetargeting& mode : from.settings.retarget_modes()) {
    if (kept.contains(mode.name()) && !HasName(settings.retarget_modes(), mode.name()))
      *settings.add_retarget_modes() = mode;
  }
  for (const v1::MirrorTable& table : from.settings.mirror_tables()) {
    if (HasName(settings.mirror_tables(), table.name())) continue;
    auto& pairs = *(*settings.add_mirror_tables() = table).mutable_joints();
    const auto broken = [&](const v1::NamedText& it) {
      return !kept.contains(it.name()) || !kept.contains(it.value());
    };
    pairs.erase(std::remove_if(pairs.begin(), pairs.end(), broken), pairs.end());
  }
  for (const v1::NamedText& entry : from.settings.asset_user_data()) {
    if (!HasName(settings.asset_user_data(), entry.name())) *settings.add_asset_user_data() = entry;
  }
  for (const v1::Limb& limb : from.settings.limbs()) {
    if (HasName(settings.limbs(), limb.name())) continue;
    if (kept.contains(limb.upper()) && kept.contains(limb.lower()) && kept.contains(limb.end())) {
      *settings.add_limbs() = limb;
    } else {
      warnings.push_back(absl::StrCat("left out the limb ", Quoted(limb.name()), ", as one of its joints is gone."));
    }
  }
  return to;
}

}  // namespace keyreel
