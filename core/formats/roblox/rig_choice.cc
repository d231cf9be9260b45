#include "core/formats/roblox/rig_choice.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/model/branches.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel::roblox {
namespace {

constexpr size_t kMaxClips = 4096;
// How many pairs of clips may be compared with rigs that have them, beyond which only a clip's own Model is tried.
constexpr size_t kMostComparisons = 10000000;

using PairKey = std::pair<absl::string_view, absl::string_view>;

void CollectPairs(const Instance& holder, absl::string_view parent, bool curves, std::set<PairKey>& seen,
                  std::vector<PartPair>& pairs) {
  for (const Instance& child : holder.children) {
    if (curves ? !IsJointFolder(child) : child.class_name != "Pose") continue;
    const std::string& name = child.name();
    // What can be no joint's name is carried, with all that is below it.
    if (name.empty() || name.size() > kMaxNameBytes / 2) continue;
    if (seen.emplace(parent, name).second) pairs.push_back({ToUtf8(parent), ToUtf8(name)});
    CollectPairs(child, name, curves, seen, pairs);
  }
}

void CollectClips(std::vector<Instance>& siblings, int32_t model, std::vector<FoundClip>& clips) {
  for (Instance& instance : siblings) {
    if (IsClip(instance.class_name)) {
      clips.push_back({&instance, model});
    } else if (instance.class_name == "Model" && instance.name() != "AnimSaves") {
      CollectClips(instance.children, instance.id, clips);
    } else {
      const int32_t target = instance.Get<Ref>("Value").id;
      CollectClips(instance.children, target == Ref::kNone ? model : target, clips);
    }
  }
}

bool IsFor(const Rig& rig, const std::vector<PartPair>& pairs, bool partial) {
  const JointIndex joints = IndexJoints(rig.skeleton);
  std::set<absl::string_view> matched;
  std::set<absl::string_view> misplaced;
  size_t added = 0;
  bool rooted = partial;
  for (const auto& [parent, part] : pairs) {
    const auto found = joints.find(part);
    if (found == joints.end()) {
      added += parent.empty() || joints.contains(parent) ? 1 : 0;
    } else if (parent == ParentName(rig.skeleton, rig.skeleton.joints[found->second]) || (partial && parent.empty())) {
      if (part != kRootPart) matched.insert(part);
      rooted |= parent == kRootPart;
    } else {
      misplaced.insert(part);
    }
  }
  if (!rooted || matched.empty() || !absl::c_includes(matched, misplaced)) return false;
  // Creatures of every shape have a torso and a head, so only a limb vouches for a tree with other parts.
  const auto is_limb = [](absl::string_view part) { return !absl::EndsWith(part, "Torso") && part != "Head"; };
  return added == 0 || (added <= matched.size() && absl::c_any_of(matched, is_limb));
}

bool AddressesJoints(const FoundClip& clip) {
  const bool curves = clip.instance->class_name == "CurveAnimation";
  return absl::c_any_of(
      clip.pairs, [&](const PartPair& pair) { return !pair.parent.empty() || (curves && pair.part != kRootPart); });
}

class RigMatcher {
 public:
  explicit RigMatcher(const std::vector<Rig>& rigs) {
    for (const Rig& rig : rigs) {
      if (rig.model != Ref::kNone) by_model_.emplace(rig.model, &rig);
      for (const Joint& joint : rig.skeleton.joints) {
        if (joint.parent != Joint::kNoParent) by_pair_[{ParentName(rig.skeleton, joint), joint.name}].insert(&rig);
      }
    }
  }

  // Null if no rig is known for it.
  const Rig* Match(const FoundClip& clip) {
    std::map<const Rig*, size_t> scores;
    const auto own = by_model_.find(clip.model);
    size_t wanted = 0;
    for (const auto& [parent, part] : clip.pairs) {
      wanted += parent.empty() ? 0 : 1;
      const auto found = by_pair_.find({parent, part});
      if (found == by_pair_.end()) continue;
      if (own != by_model_.end() && found->second.contains(own->second)) return own->second;
      comparisons_ += found->second.size();
      if (comparisons_ > kMostComparisons) continue;
      for (const Rig* rig : found->second) ++scores[rig];
    }
    const auto best = absl::c_max_element(scores, [](const auto& a, const auto& b) { return a.second < b.second; });
    const Rig* detected = DetectRig(clip.pairs, clip.instance->class_name == "CurveAnimation");
    if (best == scores.end() || best->second < (detected == nullptr ? wanted / 2 + 1 : Score(*detected, clip))) {
      return detected;
    }
    for (const auto& [rig, score] : scores) {
      if (score == best->second && rig->skeleton != best->first->skeleton) rivals_.insert(rig->name);
    }
    return best->first;
  }

  // The rigs that fitted some clip as well as the different one that it got.
  const std::set<std::string>& rivals() const { return rivals_; }

 private:
  static size_t Score(const Rig& rig, const FoundClip& clip) {
    const JointIndex joints = IndexJoints(rig.skeleton);
    return absl::c_count_if(clip.pairs,
                            [&](const PartPair& it) { return !it.parent.empty() && joints.contains(it.part); });
  }

  std::map<int32_t, const Rig*> by_model_;
  std::map<PairKey, std::set<const Rig*>> by_pair_;
  std::set<std::string> rivals_;
  size_t comparisons_ = 0;
};

Rig Placeholder(const std::vector<const FoundClip*>& clips) {
  Rig rig{.skeleton = {.placeholder = true}};
  std::vector<Joint>& joints = rig.skeleton.joints;
  JointIndex index;
  for (const FoundClip* clip : clips) {
    for (const auto& [parent, part] : clip->pairs) {
      const int above = parent.empty() ? Joint::kNoParent : index.at(parent);
      const auto found = index.find(part);
      if (found != index.end() && (parent.empty() || joints[found->second].parent == above)) continue;
      std::string name = found == index.end() ? part : QualifiedName(parent, part);
      if (index.emplace(name, static_cast<int>(joints.size())).second) joints.push_back({std::move(name), above});
    }
  }
  if (joints.empty()) joints.push_back({.name = std::string(kRootPart)});
  return rig;
}

const Rig& Largest(const std::vector<Rig>& rigs, Warnings& warnings) {
  const Rig& largest = *absl::c_max_element(
      rigs, [](const Rig& a, const Rig& b) { return a.skeleton.joints.size() < b.skeleton.joints.size(); });
  if (rigs.size() > 1) {
    warnings.push_back(absl::StrCat("it holds ", rigs.size(), " rigs, and only the largest, ", Quoted(largest.name),
                                    ", was read. For another, save that one alone."));
  }
  return largest;
}

}  // namespace

absl::StatusOr<std::vector<FoundClip>> FindClips(std::vector<Instance>& instances) {
  std::vector<FoundClip> clips;
  CollectClips(instances, Ref::kNone, clips);
  KEYREEL_RETURN_IF_ERROR(CheckCount(clips.size(), kMaxClips, "clips"));
  for (FoundClip& clip : clips) {
    std::set<PairKey> seen;
    if (clip.instance->class_name == "CurveAnimation") {
      CollectPairs(*clip.instance, "", true, seen, clip.pairs);
      continue;
    }
    for (const Instance& child : clip.instance->children) {
      if (child.class_name == "Keyframe") CollectPairs(child, "", false, seen, clip.pairs);
    }
  }
  return clips;
}

bool IsJointFolder(const Instance& instance) {
  const auto is_control = [](const Instance& child) { return child.class_name == "FloatCurve"; };
  return instance.class_name == "Folder" && instance.name() != "FaceControls" &&
         (instance.children.empty() || !absl::c_all_of(instance.children, is_control));
}

const Rig* DetectRig(const std::vector<PartPair>& pairs, bool partial) {
  const bool r6 = IsFor(R6(), pairs, partial);
  if (r6 == IsFor(R15(), pairs, partial)) return nullptr;
  return r6 ? &R6() : &R15();
}

Rig ChooseRig(const std::vector<const FoundClip*>& clips, const std::vector<Rig>& rigs, Warnings& warnings) {
  RigMatcher matcher(rigs);
  std::optional<const Rig*> shared;
  const FoundClip* first = nullptr;
  for (const FoundClip* clip : clips) {
    if (!AddressesJoints(*clip)) continue;
    const Rig* rig = matcher.Match(*clip);
    if (!shared) std::tie(shared, first) = std::pair(rig, clip);
    if (rig == *shared || (rig != nullptr && *shared != nullptr && rig->skeleton == (*shared)->skeleton)) continue;
    warnings.push_back(absl::StrCat("the clips ", Quoted(first->instance->name()), " and ",
                                    Quoted(clip->instance->name()), " are for different rigs, so all were read with ",
                                    "none. Pick one clip with --clip or --clip-index, or give --rig."));
    return Placeholder(clips);
  }
  if (!shared) return rigs.empty() ? Placeholder(clips) : Largest(rigs, warnings);
  if (*shared == nullptr) {
    warnings.push_back("no rig is known for its Poses, so every joint rests at the origin. Give one with --rig.");
    return Placeholder(clips);
  }
  if (!matcher.rivals().empty()) {
    warnings.push_back(absl::StrCat("the rig ", Quoted((*shared)->name), " was used, but ", ListNames(matcher.rivals()),
                                    " would fit as well. For another, save that one alone and give it with --rig."));
  }
  return **shared;
}

JointFinder::JointFinder(const Skeleton& skeleton) : skeleton_(skeleton), index_(IndexJoints(skeleton)) {
  std::vector<WorldTransform> world(skeleton.joints.size());
  LocalToWorld(skeleton, RestPose(skeleton), absl::MakeSpan(world));
  for (const WorldTransform& joint : world) {
    const double scale = std::cbrt(std::abs(glm::determinant(joint.basis)));
    scales_.push_back(std::isnormal(scale) && std::abs(scale - 1) > 1e-5 ? scale : 1);
  }
}

int JointFinder::Find(absl::string_view parent, absl::string_view part) const {
  auto found = index_.find(QualifiedName(parent, part));
  if (found == index_.end()) found = index_.find(ToUtf8(part));
  return found == index_.end() ? kNone : found->second;
}

}  // namespace keyreel::roblox
