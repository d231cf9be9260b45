#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/formats/roblox/rerig.h"
#include "core/formats/roblox/rig_choice.h"
#include "core/formats/roblox/roblox.h"
#include "core/formats/selection.h"
#include "core/platform/status.h"

namespace keyreel {
namespace roblox {
namespace {

constexpr int kNone = -1;

// Blender's leaf bones and a BVH's End Sites.
std::vector<bool> LeafBones(const Document& document, const JointIndex& index) {
  const Skeleton& skeleton = document.skeleton;
  std::vector<bool> leaves;
  for (const Joint& joint : skeleton.joints) {
    leaves.push_back(absl::EndsWithIgnoreCase(joint.name, "_end"));
    if (joint.parent != kNone) leaves[joint.parent] = false;
  }
  for (const Clip& clip : document.clips) {
    const std::vector<bool> displaced = Displaced(clip, skeleton, index);
    // A clip that still has its Keyframes has the joints that Roblox gave it.
    for (size_t joint = 0; joint < leaves.size(); ++joint) {
      if (displaced[joint] || !clip.keyframes.empty()) leaves[joint] = false;
    }
  }
  return leaves;
}

}  // namespace

std::optional<Skeleton> BuriedRig(const Document& document, Warnings& warnings) {
  const Skeleton& skeleton = document.skeleton;
  const JointIndex index = IndexJoints(skeleton);
  const auto found = index.find(kRootPart);
  if (skeleton.placeholder || found == index.end()) return std::nullopt;
  const int root = found->second;
  const std::vector<bool> leaves = LeafBones(document, index);
  const bool on_top = skeleton.joints[root].parent == kNone && skeleton.joints[root].rest == Transform{};
  const auto moves_root = [&](const Clip& clip) -> bool { return Displaced(clip, skeleton, index)[root]; };
  if (on_top && absl::c_count(leaves, true) == 0 && absl::c_none_of(document.clips, moves_root)) return std::nullopt;

  const std::vector<Frame> rest = RestFrames(skeleton);
  Skeleton rig{.joints = {{.name = std::string(kRootPart)}}};
  std::vector<Frame> frames(1);
  std::vector<PartPair> pairs;
  std::vector<int> places(skeleton.joints.size(), kNone);
  places[root] = 0;
  for (size_t at = root + 1; at < places.size(); ++at) {
    const Joint& joint = skeleton.joints[at];
    if (joint.parent == kNone || places[joint.parent] == kNone || leaves[at]) continue;
    places[at] = static_cast<int>(rig.joints.size());
    rig.joints.push_back({joint.name, places[joint.parent]});
    frames.push_back({rest[at].position - rest[root].position, rest[at].rotation});
    pairs.push_back({skeleton.joints[joint.parent].name, joint.name});
  }
  if (pairs.empty()) return std::nullopt;
  // A tool that adds a node above the root may also have given the bones other axes.
  if (const Rig* known = on_top ? nullptr : DetectRig(pairs, false)) {
    const JointIndex own = IndexJoints(rig);
    const std::vector<Frame> known_rest = RestFrames(known->skeleton);
    for (size_t at = 0; at < known_rest.size(); ++at) {
      if (const auto it = own.find(known->skeleton.joints[at].name); it != own.end())
        frames[it->second] = known_rest[at];
    }
  } else if (!on_top) {
    warnings.emplace_back(
        "the Poses are in the axes of the clip's own bones. If a tool has changed those, give --rig.");
  }
  for (size_t at = 1; at < frames.size(); ++at) {
    rig.joints[at].rest = (frames[rig.joints[at].parent].Inverse() * frames[at]).ToTransform();
  }
  return rig;
}

}  // namespace roblox

bool IsEditOf(const Document& document, const Skeleton& rig) {
  const Skeleton& own = document.skeleton;
  if (!IsRobloxRig(rig) || own.placeholder || (document.mesh && !roblox::IsBlockyBody(*document.mesh))) return false;
  const JointIndex rig_joints = IndexJoints(rig);
  const std::vector<bool> leaves = roblox::LeafBones(document, IndexJoints(own));
  std::vector<bool> under_root;
  size_t shared = 0;
  for (const Joint& joint : own.joints) {
    const bool under = joint.parent != Joint::kNoParent && under_root[joint.parent];
    const bool known = rig_joints.contains(joint.name);
    if (under && !known && !leaves[under_root.size()]) return false;
    under_root.push_back(under || joint.name == roblox::kRootPart);
    shared += known ? 1 : 0;
  }
  return shared == rig.joints.size();
}

bool MayBeReturning(const Bundle& bundle, const v1::ImportOptions& options) {
  const auto is_root = [](const Joint& joint) { return joint.name == roblox::kRootPart; };
  return bundle.clip && absl::c_any_of(bundle.skeleton.joints, is_root) && options.rig().empty() &&
         options.skeleton().empty() && options.import_translation().empty() && options.import_rotation().empty() &&
         !options.has_import_uniform_scale() && !options.force_front_x_axis();
}

absl::Status ReturnToRig(const Skeleton& rig, Bundle& bundle, Warnings& warnings) {
  Document document = ToDocument(bundle);
  if (!bundle.clip || rig == bundle.skeleton || !IsEditOf(document, rig)) return absl::OkStatus();
  const Bundle character{.skeleton = rig};
  KEYREEL_RETURN_IF_ERROR(ApplyRig({.mesh = false, .rig = &character}, document, warnings));
  bundle.skeleton = std::move(document.skeleton);
  bundle.mesh = nullptr;
  bundle.clip = std::move(document.clips.front());
  return absl::OkStatus();
}

}  // namespace keyreel
