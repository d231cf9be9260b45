#include "core/formats/node_choice.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/edit/bind_by_name.h"
#include "core/edit/joint_match.h"
#include "core/edit/rehang.h"
#include "core/edit/reskin.h"
#include "core/model/branches.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

size_t NextCharacter(absl::string_view text, size_t at) {
  do ++at;
  while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U);
  return at;
}

bool MatchesGlob(absl::string_view glob, absl::string_view text) {
  size_t in_glob = 0;
  size_t after_star = absl::string_view::npos;
  size_t star_end = 0;
  for (size_t at = 0; at < text.size();) {
    if (in_glob < glob.size() && glob[in_glob] == '*') {
      after_star = ++in_glob;
      star_end = at;
    } else if (in_glob < glob.size() && (glob[in_glob] == '?' || glob[in_glob] == text[at])) {
      at = glob[in_glob++] == '?' ? NextCharacter(text, at) : at + 1;
    } else if (after_star != absl::string_view::npos) {
      in_glob = after_star;
      at = star_end = NextCharacter(text, star_end);
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', in_glob) == absl::string_view::npos;
}

bool IsExcluded(const v1::ImportOptions& options, const std::string& name) {
  return absl::c_any_of(options.exclude(), [&](const std::string& glob) { return MatchesGlob(glob, name); });
}

absl::StatusOr<int> FindRoot(const Skeleton& skeleton, const std::string& name) {
  const std::vector<int> found = FindJoints(skeleton, name);
  if (found.size() == 1) return found.front();
  std::set<std::string> names;
  for (const int joint : found) names.insert(skeleton.joints[joint].name);
  if (!found.empty())
    return Invalid("the root ", Quoted(name), " could be ", ListNames(names), ". Give the whole name.");
  for (const Joint& joint : skeleton.joints) {
    if (joint.parent == Joint::kNoParent) names.insert(joint.name);
  }
  return Invalid("no node is named ", Quoted(name), ", so it cannot be the root. Those at the top are ",
                 ListNames(names), ".");
}

absl::StatusOr<std::vector<bool>> ChooseNodes(const v1::ImportOptions& options, const Skeleton& skeleton) {
  int root = Joint::kNoParent;
  if (!options.root().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(root, FindRoot(skeleton, options.root()));
  }
  std::vector<bool> kept;
  kept.reserve(skeleton.joints.size());
  for (const Joint& joint : skeleton.joints) {
    const bool within = std::ssize(kept) == root ||
                        (joint.parent == Joint::kNoParent ? root == Joint::kNoParent : bool{kept[joint.parent]});
    kept.push_back(within && !IsExcluded(options, joint.name));
  }
  return kept;
}

// Undoes what core/formats/node_names.h did to tell a joint from one that is now gone.
JointRenames PlainNames(const Skeleton& skeleton, const std::vector<bool>& kept) {
  std::set<std::string> free;
  for (size_t index = 0; index < kept.size(); ++index) {
    if (!kept[index]) free.insert(skeleton.joints[index].name);
  }
  JointRenames renames;
  for (size_t index = 0; index < kept.size(); ++index) {
    if (!kept[index]) continue;
    const Joint& joint = skeleton.joints[index];
    absl::string_view plain = joint.name;
    if (joint.parent != Joint::kNoParent) absl::ConsumePrefix(&plain, skeleton.joints[joint.parent].name + "/");
    if (!free.contains(std::string(plain)) && absl::EndsWith(plain, ")")) plain = plain.substr(0, plain.rfind(" ("));
    if (free.erase(std::string(plain)) > 0) renames[joint.name] = std::string(plain);
  }
  return renames;
}

std::set<std::string> MorphCurves(const MeshPtr& mesh) {
  std::set<std::string> curves;
  if (!mesh) return curves;
  for (const v1::MeshPart& part : mesh->data().parts()) {
    for (const v1::Morph& morph : part.morphs()) curves.insert(morph.curve());
  }
  return curves;
}

absl::StatusOr<MeshPtr> WithoutExcludedParts(const v1::ImportOptions& options, const MeshPtr& mesh) {
  const auto excluded = [&](const v1::MeshPart& part) { return IsExcluded(options, part.name()); };
  if (!mesh || absl::c_none_of(mesh->data().parts(), excluded)) return mesh;
  v1::Mesh data = mesh->data();
  auto& parts = *data.mutable_parts();
  parts.erase(std::remove_if(parts.begin(), parts.end(), excluded), parts.end());
  if (parts.empty()) return MeshPtr();
  return Mesh::Create(std::move(data));
}

// An attribute's curve is named NODE.ATTRIBUTE, and a node's own name may have dots.
bool IsOfDroppedNode(const std::string& curve, const JointIndex& joints, const std::vector<bool>& kept) {
  for (size_t dot = curve.rfind('.'); dot != std::string::npos && dot > 0; dot = curve.rfind('.', dot - 1)) {
    if (const auto joint = joints.find(curve.substr(0, dot)); joint != joints.end()) return !kept[joint->second];
  }
  return false;
}

// Those that a skin uses or a clip moves, and the one that holds all of a skin, as a rig's feet may be beside its hips.
std::vector<bool> FindBones(const Document& document) {
  const JointIndex joints = IndexJoints(document.skeleton);
  std::vector<bool> bones(joints.size());
  for (const Clip& clip : document.clips) {
    for (const auto& [target, track] : clip.tracks) {
      if (Changes(*track)) bones[joints.at(target.joint)] = true;
    }
  }
  if (!document.mesh) return bones;
  for (const v1::Skin& skin : document.mesh->data().skins()) {
    int holder = joints.at(skin.joints(0));
    for (const std::string& joint : skin.joints()) {
      bones[joints.at(joint)] = true;
      holder = CommonAncestor(document.skeleton, holder, joints.at(joint));
    }
    if (holder != Joint::kNoParent) bones[holder] = true;
  }
  return bones;
}

std::string NamespaceOf(const std::string& name) {
  const size_t length = name.size() - NamespaceLevels(name).back().size();
  return name.substr(0, length == 0 ? 0 : length - 1);
}

}  // namespace

absl::Status KeepChosenNodes(const v1::ImportOptions& options, Document& document, Warnings& warnings) {
  if (options.root().empty() && options.exclude().empty()) return absl::OkStatus();
  const Skeleton& all = document.skeleton;
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<bool> kept, ChooseNodes(options, all));
  std::vector<int> parents(kept.size());
  for (size_t index = 0; index < kept.size(); ++index)
    parents[index] = kept[index] ? all.joints[index].parent : kRemovedJoint;
  KEYREEL_ASSIGN_OR_RETURN(Skeleton chosen, Rehang(all, parents));
  chosen = CarrySocketsAndSettings(all, std::move(chosen), warnings);

  std::set<std::string> lost_morphs = MorphCurves(document.mesh);
  std::vector<std::string> dropped;
  KEYREEL_ASSIGN_OR_RETURN(MeshPtr mesh, WithoutExcludedParts(options, document.mesh));
  KEYREEL_ASSIGN_OR_RETURN(mesh, Reskin(mesh, all, chosen, dropped));
  if (!mesh && !dropped.empty()) warnings.emplace_back("its mesh was left out, as it follows nodes that were.");
  for (const std::string& curve : MorphCurves(mesh)) lost_morphs.erase(curve);

  const JointRenames renames = PlainNames(all, kept);
  const JointIndex joints = IndexJoints(all);
  KEYREEL_ASSIGN_OR_RETURN(const NameBinding binding, NameBinding::Create(all, chosen));
  for (Clip& clip : document.clips) {
    KEYREEL_ASSIGN_OR_RETURN(clip, binding.Apply(clip));
    std::erase_if(clip.curves, [&](const auto& curve) {
      return lost_morphs.contains(curve.first) ||
             (KindOfCurve(clip, curve.first) == v1::CURVE_KIND_ATTRIBUTE && IsOfDroppedNode(curve.first, joints, kept));
    });
    std::erase_if(clip.curve_kinds, [&](const auto& kind) { return !clip.curves.contains(kind.first); });
    clip = RenameJoints(renames, std::move(clip));
  }
  KEYREEL_ASSIGN_OR_RETURN(document.mesh, RenameJoints(renames, mesh));
  document.skeleton = RenameJoints(renames, std::move(chosen));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FoundCharacter>> FindCharacters(const v1::ImportOptions& options, const Document& document) {
  const std::vector<Joint>& joints = document.skeleton.joints;
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<bool> kept, ChooseNodes(options, document.skeleton));
  const std::vector<bool> bones = FindBones(document);
  std::vector<int> levels_under(joints.size());
  std::vector<int> bones_within(joints.size());
  for (size_t index = joints.size(); index-- > 0;) {
    if (!kept[index]) continue;
    bones_within[index] += bones[index] ? 1 : 0;
    const int parent = joints[index].parent;
    if (parent == Joint::kNoParent) continue;
    levels_under[parent] = std::max(levels_under[parent], levels_under[index] + 1);
    bones_within[parent] += bones_within[index];
  }
  std::vector<FoundCharacter> found;
  std::map<std::string, int> uses;
  std::vector<bool> taken(joints.size());
  for (int index = 0; index < std::ssize(joints); ++index) {
    taken[index] = joints[index].parent != Joint::kNoParent && taken[joints[index].parent];
    if (taken[index] || !kept[index] || !bones[index] || levels_under[index] < 2) continue;
    taken[index] = true;
    // What holds only this character, such as its armature, is part of it.
    int root = index;
    for (int above = joints[root].parent;
         above != Joint::kNoParent && kept[above] && bones_within[above] == bones_within[index];
         above = joints[above].parent) {
      root = above;
    }
    found.push_back({joints[root].name, NamespaceOf(joints[index].name)});
    ++uses[found.back().name];
  }
  if (found.empty()) {
    return Invalid("it has no character to split off: no animated or skinned node has two levels of joints under it. ",
                   "Pick a node with --root instead.");
  }
  for (FoundCharacter& character : found) {
    if (character.name.empty() || uses[character.name] > 1 || absl::StrContains(character.name, '/'))
      character.name = character.root;
  }
  return found;
}

}  // namespace keyreel
