#include "core/edit/recut.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "core/edit/timing.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"
#include "keyreel/edit/diff.h"
#include "keyreel/edit/timeline.h"
#include "keyreel/model/settings.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// With only what Recut merges. The rest is `current`'s, and so is nobody's change.
Clip KeysOf(Clip clip, const Clip& current) {
  clip.name = current.name;
  clip.name_is_provenance = current.name_is_provenance;
  clip.first_frame = current.first_frame;
  clip.timecode = current.timecode;
  clip.settings = current.settings;
  clip.events = current.events;
  clip.attributes = current.attributes;
  return clip;
}

absl::StatusOr<Clip> MergeKeys(const Bundle& current, const Bundle& base, const Bundle& fresh,
                               const MergeChoices& choices, std::vector<std::string>& warnings) {
  const Skeleton& skeleton = fresh.skeleton;
  if (!CheckFit(base.skeleton, skeleton).ok() || !CheckFit(current.skeleton, skeleton).ok()) {
    if (!absl::c_linear_search(choices.ours, "all")) {
      return absl::AbortedError(
          "it was edited by hand since it was cut, and the take now gives it other joints, so the two cannot be "
          "merged. Nothing was stored. Migrate its skeleton first, or give --ours all to drop those edits.");
    }
    warnings.emplace_back("its keys and key layers that were edited by hand are dropped.");
    return *fresh.clip;
  }
  KEYREEL_ASSIGN_OR_RETURN(const Clip theirs, Bind(*current.clip, current.skeleton, skeleton));
  KEYREEL_ASSIGN_OR_RETURN(Clip before, Bind(*base.clip, base.skeleton, skeleton));
  KeepCloseTracks(theirs, skeleton, before);
  KEYREEL_ASSIGN_OR_RETURN(Merged merged,
                           Merge(skeleton, KeysOf(before, theirs), KeysOf(*fresh.clip, theirs), theirs, choices));
  if (!merged.conflicts.empty()) {
    return absl::AbortedError(
        absl::StrCat("it was edited by hand where the take changed too: ", ListConflicts(merged.conflicts),
                     ". Nothing was stored. Give --ours NAME to follow the take there, or "
                     "--theirs NAME to keep the edit; NAME may be all."));
  }
  // A length that was set by hand, and kept, goes with the start that it had.
  if (std::abs(merged.clip.length - fresh.clip->length) <= kKeyTolerance) {
    merged.clip.first_frame = fresh.clip->first_frame;
    merged.clip.timecode = fresh.clip->timecode;
  }
  if (merged.clip.first_frame != theirs.first_frame)
    warnings.emplace_back("it starts on another frame now, but what was edited by hand keeps its old times.");
  return std::move(merged.clip);
}

// Those of `current`, each on its frame, and any that the take has gained.
std::vector<Event> KeptEvents(const Clip& current, const Clip& base, const Clip& fresh, const Clip& result,
                              std::vector<std::string>& warnings) {
  const bool same_range =
      result.first_frame == current.first_frame && std::abs(result.length - current.length) <= kKeyTolerance;
  std::vector<Event> events = same_range ? current.events : FollowRange(current, result);
  std::multiset<std::string> lost;
  for (const Event& event : current.events) lost.insert(event.name);
  for (const Event& event : events) lost.erase(lost.find(event.name));
  if (!lost.empty())
    warnings.push_back("left out the events outside its new range: " + ListNames({lost.begin(), lost.end()}) + ".");
  std::set<std::string> known;
  for (const Clip* clip : {&current, &base}) {
    for (const Event& event : clip->events) known.insert(event.name);
  }
  for (const Event& event : FollowRange(fresh, result)) {
    if (!known.contains(event.name)) events.push_back(event);
  }
  std::stable_sort(events.begin(), events.end(), [](const Event& a, const Event& b) { return a.time < b.time; });
  return events;
}

// Those of `fresh`, but for any that `current` has added, changed or removed since `base`.
std::vector<v1::JointAttribute> KeptAttributes(const Clip& current, const Clip& base, const Clip& fresh) {
  using Attributes = std::set<v1::JointAttribute, decltype(&ComesBefore)>;
  const Attributes before(base.attributes.begin(), base.attributes.end(), ComesBefore);
  Attributes kept(ComesBefore);
  for (const v1::JointAttribute& attribute : current.attributes) {
    const auto old = before.find(attribute);
    if (old == before.end() || old->SerializeAsString() != attribute.SerializeAsString()) kept.insert(attribute);
  }
  for (const v1::JointAttribute& attribute : fresh.attributes) {
    if (!before.contains(attribute) || absl::c_binary_search(current.attributes, attribute, ComesBefore))
      kept.insert(attribute);
  }
  return {kept.begin(), kept.end()};
}

void KeepAllButKeys(const Clip& current, const Clip& base, const Bundle& fresh, Clip& result,
                    std::vector<std::string>& warnings) {
  result.name = current.name;
  result.name_is_provenance = current.name_is_provenance;
  result.events = KeptEvents(current, base, *fresh.clip, result, warnings);
  result.settings = current.settings;
  result.attributes = KeptAttributes(current, base, *fresh.clip);
  const JointIndex joints = IndexJoints(fresh.skeleton);
  if (std::erase_if(result.attributes, [&](const v1::JointAttribute& it) { return !joints.contains(it.joint()); }) > 0)
    warnings.emplace_back("left out the attributes of joints that are gone.");
  if (const std::string root = result.settings.root_joint(); !root.empty() && !joints.contains(root)) {
    warnings.push_back(absl::StrCat("root_joint was ", Quoted(root), ", which is gone, so it is back to its default."));
    result.settings.clear_root_joint();
  }
}

}  // namespace

absl::StatusOr<Clip> CutFromTake(const Clip& take, const Skeleton& skeleton, int64_t first_frame, int64_t last_frame) {
  const int64_t end = take.first_frame + std::llround(take.length * take.frame_rate.PerSecond());
  if (first_frame < take.first_frame || last_frame > end || last_frame < first_frame) {
    return Invalid("it runs from frame ", first_frame, " to ", last_frame, ", but the take has frames ",
                   take.first_frame, " to ", end, ". Give a range within those.");
  }
  return Trim(take, skeleton, take.frame_rate.Seconds(first_frame - take.first_frame),
              take.frame_rate.Seconds(last_frame - take.first_frame));
}

absl::StatusOr<bool> SameMotion(const Bundle& a, const Bundle& b) {
  if (std::abs(a.clip->length - b.clip->length) > kKeyTolerance) return false;
  // A skeleton may have gained joints, which are at rest.
  const Skeleton& skeleton = CheckFit(a.skeleton, b.skeleton).ok() ? b.skeleton : a.skeleton;
  if (!CheckFit(b.skeleton, skeleton).ok()) return false;
  Bundle first{skeleton};
  Bundle second{skeleton};
  KEYREEL_ASSIGN_OR_RETURN(first.clip, Bind(*a.clip, a.skeleton, skeleton));
  KEYREEL_ASSIGN_OR_RETURN(second.clip, Bind(*b.clip, b.skeleton, skeleton));
  first.clip->settings = second.clip->settings = {};
  KEYREEL_ASSIGN_OR_RETURN(const v1::Difference difference, Diff(first, second));
  return difference.joints().empty() && difference.curves().empty() &&
         absl::c_equal(a.clip->layers, b.clip->layers,
                       [](const KeyLayer& x, const KeyLayer& y) { return x.name == y.name && x.muted == y.muted; });
}

absl::StatusOr<Bundle> Recut(const Bundle& current, const Bundle& base, Bundle fresh, const MergeChoices& choices,
                             std::vector<std::string>& warnings) {
  if (CheckFit(fresh.skeleton, current.skeleton).ok() &&
      (fresh.skeleton.joints.size() < current.skeleton.joints.size() || SameRest(fresh.skeleton, current.skeleton))) {
    KEYREEL_ASSIGN_OR_RETURN(fresh.clip, Bind(*fresh.clip, fresh.skeleton, current.skeleton));
    fresh.skeleton = current.skeleton;
  }
  KEYREEL_ASSIGN_OR_RETURN(const bool unedited, SameMotion(base, current));
  KEYREEL_ASSIGN_OR_RETURN(Clip result, unedited ? *fresh.clip : MergeKeys(current, base, fresh, choices, warnings));
  KeepAllButKeys(*current.clip, *base.clip, fresh, result, warnings);
  fresh.clip = std::move(result);
  fresh.dependencies = current.dependencies;
  return fresh;
}

}  // namespace keyreel
