#include "core/edit/migration.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "core/edit/bind_by_name.h"
#include "core/edit/joint_match.h"
#include "core/edit/rehang.h"
#include "core/edit/reskin.h"
#include "core/model/branches.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

absl::StatusOr<std::string> WholeName(const Skeleton& skeleton, const std::string& name, absl::string_view which) {
  const std::vector<int> found = FindJoints(skeleton, name);
  if (found.size() == 1) return skeleton.joints[found.front()].name;
  if (!found.empty()) return Invalid(Quoted(name), " could be several joints of the ", which, ". Give the whole name.");
  std::vector<std::string> known;
  known.reserve(skeleton.joints.size());
  for (const Joint& joint : skeleton.joints) known.push_back(joint.name);
  return Invalid("the ", which, " has no joint named ", Quoted(name), ". The nearest is ", Quoted(Nearest(name, known)),
                 ".");
}

absl::Status Resolve(const Skeleton& before, const JointChanges& changes, JointRenames& renames,
                     std::set<std::string>& removed) {
  for (const std::string& name : changes.removals) {
    KEYREEL_ASSIGN_OR_RETURN(std::string whole, WholeName(before, name, "skeleton"));
    removed.insert(std::move(whole));
  }
  for (const auto& [old_name, new_name] : changes.renames) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string whole, WholeName(before, old_name, "skeleton"));
    if (removed.contains(whole) || !renames.emplace(whole, new_name).second)
      return Invalid("the joint ", Quoted(whole), " is given twice. Say only once what becomes of it.");
  }
  return absl::OkStatus();
}

// Those that are not `taken`, with no hierarchy.
Skeleton JointsLeft(const Skeleton& skeleton, const std::set<std::string>& taken) {
  Skeleton left;
  for (const Joint& joint : skeleton.joints) {
    if (!taken.contains(joint.name)) left.joints.push_back({joint.name});
  }
  return left;
}

std::set<std::string> NamesOf(const Skeleton& skeleton) {
  std::set<std::string> names;
  for (const Joint& joint : skeleton.joints) names.insert(joint.name);
  return names;
}

// A joint that is not listed takes what its parent does, and so has to be listed once it has another.
void CarryMask(const Skeleton& from, const Skeleton& to, v1::LayerNode& node) {
  std::map<std::string, double> weights;
  std::set<std::string> listed;
  for (const v1::NamedNumber& joint : node.joints()) {
    weights[joint.name()] = joint.value();
    listed.insert(joint.name());
  }
  for (const Joint& joint : from.joints) weights.emplace(joint.name, weights[std::string(ParentName(from, joint))]);
  node.clear_joints();
  for (const Joint& joint : to.joints) {
    const double inherited = weights[std::string(ParentName(to, joint))];
    const double weight = weights.emplace(joint.name, inherited).first->second;
    if (weight == inherited && !listed.contains(joint.name)) continue;
    v1::NamedNumber& entry = *node.add_joints();
    entry.set_name(joint.name);
    entry.set_value(weight);
  }
}

}  // namespace

absl::StatusOr<Migration> Migration::Create(const Skeleton& before, const JointChanges& changes) {
  Migration migration;
  migration.before_ = before;
  KEYREEL_RETURN_IF_ERROR(Resolve(before, changes, migration.renames_, migration.removed_));
  const Skeleton renamed = RenameJoints(migration.AllRenames(), before);
  KEYREEL_RETURN_IF_ERROR(Validate(renamed));
  std::vector<int> parents;
  parents.reserve(before.joints.size());
  for (const Joint& joint : before.joints)
    parents.push_back(migration.removed_.contains(joint.name) ? kRemovedJoint : joint.parent);
  const auto find = [&](const std::string& name) -> absl::StatusOr<int> {
    const Skeleton& named = FindJoints(before, name).empty() ? renamed : before;
    KEYREEL_ASSIGN_OR_RETURN(const std::string whole, WholeName(named, name, "skeleton"));
    const int index = IndexJoints(named).at(whole);
    if (parents[index] != kRemovedJoint) return index;
    return Invalid("the joint ", Quoted(whole), " is removed, so it cannot get a new parent, or be one.");
  };
  for (const auto& [child, parent] : changes.parents) {
    KEYREEL_ASSIGN_OR_RETURN(const int index, find(child));
    KEYREEL_ASSIGN_OR_RETURN(parents[index], find(parent));
  }
  KEYREEL_ASSIGN_OR_RETURN(Skeleton after, Rehang(renamed, parents));
  migration.after_ = CarrySocketsAndSettings(renamed, std::move(after), migration.warnings_);
  return migration;
}

absl::StatusOr<Migration> Migration::Create(const Skeleton& before, const JointChanges& changes,
                                            const Skeleton& after) {
  if (before.placeholder != after.placeholder)
    return Invalid("only one of the skeletons has a rest pose. Import its clips again with --rig instead.");
  Migration migration;
  migration.before_ = before;
  KEYREEL_RETURN_IF_ERROR(Resolve(before, changes, migration.renames_, migration.removed_));
  std::set<std::string> old_taken = migration.removed_;
  std::set<std::string> new_taken;
  for (auto& [old_name, new_name] : migration.renames_) {
    KEYREEL_ASSIGN_OR_RETURN(new_name, WholeName(after, new_name, "new skeleton"));
    old_taken.insert(old_name);
    if (!new_taken.insert(new_name).second)
      return Invalid("two joints would be named ", Quoted(new_name), ". Rename only one to that.");
  }
  const Skeleton old_left = JointsLeft(before, old_taken);
  const Skeleton new_left = JointsLeft(after, new_taken);
  KEYREEL_ASSIGN_OR_RETURN(const JointRenames matched, MatchJoints(old_left, new_left, {}, migration.warnings_));
  std::set<std::string> added = NamesOf(new_left);
  std::set<std::string> gone;
  for (const Joint& joint : old_left.joints) {
    if (added.erase(NewName(matched, joint.name)) == 0) gone.insert(joint.name);
  }
  if (!gone.empty() && !added.empty()) {
    return Invalid("the new skeleton lacks ", ListNames(gone), ", and adds ", ListNames(added),
                   ". Say what becomes of each that it lacks, with --rename OLD=NEW or --remove OLD.");
  }
  migration.renames_.insert(matched.begin(), matched.end());
  std::erase_if(migration.renames_, [](const auto& pair) { return pair.first == pair.second; });
  migration.removed_.merge(gone);
  migration.after_ = CarrySocketsAndSettings(RenameJoints(migration.AllRenames(), before), after, migration.warnings_);
  return migration;
}

bool Migration::WouldChange(const Skeleton& skeleton, const JointChanges& changes) {
  const auto has = [&](const std::string& name) { return !FindJoints(skeleton, name).empty(); };
  const auto moves = [&](const auto& pair) {
    const std::vector<int> child = FindJoints(skeleton, pair.first);
    return !child.empty() && FindJoints(skeleton, pair.second) != std::vector{skeleton.joints[child[0]].parent};
  };
  return absl::c_any_of(changes.renames, [&](const auto& pair) { return has(pair.first); }) ||
         absl::c_any_of(changes.removals, has) || absl::c_any_of(changes.parents, moves);
}

JointRenames Migration::AllRenames() const {
  JointRenames all = renames_;
  for (const std::string& name : removed_) all[name] = name + " (removed)";
  return all;
}

std::vector<std::string> Migration::Describe() const {
  std::vector<std::string> lines;
  lines.reserve(renames_.size() + removed_.size());
  for (const auto& [old_name, new_name] : renames_)
    lines.push_back(absl::StrCat(Quoted(old_name), " is renamed ", Quoted(new_name), "."));
  for (const std::string& name : removed_) lines.push_back(Quoted(name) + " is removed.");
  const Skeleton renamed = RenameJoints(AllRenames(), before_);
  const JointIndex old_joints = IndexJoints(renamed);
  for (const Joint& joint : after_.joints) {
    const std::string parent(ParentName(after_, joint));
    if (const auto old = old_joints.find(joint.name); old == old_joints.end()) {
      lines.push_back(Quoted(joint.name) + " is added.");
    } else if (ParentName(renamed, renamed.joints[old->second]) != parent) {
      lines.push_back(absl::StrCat(Quoted(joint.name),
                                   parent.empty() ? " has no parent" : " hangs from " + Quoted(parent), " now."));
    }
  }
  return lines;
}

absl::StatusOr<Clip> Migration::Carry(const Clip& clip, const Skeleton& from,
                                      std::vector<std::string>& warnings) const {
  const JointRenames renames = AllRenames();
  const Skeleton renamed = RenameJoints(renames, from);
  KEYREEL_ASSIGN_OR_RETURN(const NameBinding binding, NameBinding::Create(renamed, after_));
  KEYREEL_ASSIGN_OR_RETURN(Clip carried, binding.Apply(RenameJoints(renames, clip)));
  JointTransforms& pose = *carried.settings.mutable_retarget_source_asset_reference_pose();
  if (!pose.empty()) pose = CarryPose(pose, renamed, after_);
  if (removed_.contains(clip.settings.root_joint())) {
    warnings.push_back(absl::StrCat("root_joint was ", Quoted(clip.settings.root_joint()),
                                    ", which is removed, so it is back to its default."));
  }
  if (binding.rehangs() && clip.settings.additive_anim_type() != v1::ClipSettings().additive_anim_type())
    warnings.emplace_back("it is an additive, and joints hang differently now, so it adds other motion. Check it.");
  if (carried.layers.size() < clip.layers.size())
    warnings.emplace_back("its key layers are baked, as joints hang differently now.");
  if (carried.attributes.size() < clip.attributes.size())
    warnings.emplace_back("left out the attributes of removed joints.");
  return carried;
}

absl::StatusOr<MeshPtr> Migration::Carry(const MeshPtr& mesh, const Skeleton& from,
                                         std::vector<std::string>& warnings) const {
  JointRenames renames = AllRenames();
  if (mesh && absl::c_none_of(mesh->data().parts(), [&](const auto& part) { return renames.contains(part.joint()); }) &&
      absl::c_none_of(mesh->data().skins(), [&](const v1::Skin& skin) {
        return absl::c_any_of(skin.joints(), [&](const std::string& joint) { return renames.contains(joint); });
      })) {
    return mesh;
  }
  KEYREEL_ASSIGN_OR_RETURN(const MeshPtr renamed, RenameJoints(renames, mesh));
  std::vector<std::string> dropped;
  KEYREEL_ASSIGN_OR_RETURN(MeshPtr carried, Reskin(renamed, RenameJoints(renames, from), after_, dropped));
  if (!dropped.empty()) {
    warnings.push_back(absl::StrCat("left out the parts of its mesh that followed only removed joints: ",
                                    ListNames({dropped.begin(), dropped.end()}), "."));
  }
  return carried;
}

CompositionPtr Migration::CarryComposition(const Bundle& bundle) const {
  const JointRenames renames = AllRenames();
  const Skeleton renamed = RenameJoints(renames, bundle.skeleton);
  const auto carried = std::make_shared<v1::Composition>(*bundle.composition);
  for (int index = 0; index < carried->pose_asset().poses_size(); ++index) {
    v1::AssetPose& pose = *carried->mutable_pose_asset()->mutable_poses(index);
    if (pose.joints().empty()) continue;
    std::vector<Transform> start = RestPose(bundle.skeleton);
    if (const auto part = bundle.dependencies.find(pose.clip().digest());
        part != bundle.dependencies.end() && part->second->clip) {
      ClipSampler(bundle.skeleton, *part->second->clip, {.step = false, .layers = true})
          .SamplePose(pose.time(), absl::MakeSpan(start));
    }
    Skeleton posed = renamed;
    for (size_t joint = 0; joint < start.size(); ++joint) posed.joints[joint].rest = start[joint];
    for (v1::JointTransform& joint : *pose.mutable_joints()) joint.set_joint(NewName(renames, joint.joint()));
    *pose.mutable_joints() = CarryPose(pose.joints(), posed, after_);
  }
  for (int index = 0; index < carried->blueprint().nodes_size(); ++index) {
    v1::Node& node = *carried->mutable_blueprint()->mutable_nodes(index);
    if (node.layer().joints().empty()) continue;
    for (v1::NamedNumber& joint : *node.mutable_layer()->mutable_joints())
      joint.set_name(NewName(renames, joint.name()));
    CarryMask(renamed, after_, *node.mutable_layer());
  }
  for (int index = 0; index < carried->shot().characters_size(); ++index) {
    v1::Character& character = *carried->mutable_shot()->mutable_characters(index);
    const auto linked = bundle.dependencies.find(character.linked().digest());
    if (linked == bundle.dependencies.end() || !CheckFit(*linked->second->skeleton, before_).ok()) continue;
    for (v1::Prop& prop : *character.mutable_props()) {
      const bool on_socket = absl::c_any_of(after_.sockets, [&](const Socket& it) { return it.name == prop.socket(); });
      if (!on_socket) prop.set_socket(NewName(renames_, prop.socket()));
    }
  }
  return carried;
}

}  // namespace keyreel
