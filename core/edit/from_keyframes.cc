#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/edit/pose_hierarchy.h"
#include "core/edit/rest_frame.h"
#include "core/model/clip_rules.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/keyframes.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// The keys of one joint or curve, in time order. They point into the caller's Keyframes.
template <typename Key>
struct KeyList {
  std::vector<double> times;
  std::vector<const Key*> keys;

  absl::Status Add(double time, const Key& key) {
    if (!times.empty() && times.back() == time) {
      return Invalid("it is keyed twice at that time. Remove one key, or move it to another time.");
    }
    times.push_back(time);
    keys.push_back(&key);
    return absl::OkStatus();
  }

  // Without values.
  Keys Outline() const {
    Keys outline{.times = KeyTimes::Listed(times)};
    outline.easings.reserve(keys.size());
    for (const Key* key : keys) outline.easings.push_back(key->easing);
    return outline;
  }
};

absl::Status ValidateEasing(v1::Easing easing) {
  if (!v1::Easing_IsValid(easing)) return Invalid("it has easing ", easing, ", which this release does not know.");
  if (easing != v1::EASING_CUBIC) return absl::OkStatus();
  return Invalid("EASING_CUBIC needs tangents, which it cannot hold. Use a Roblox cubic easing, or tracks.");
}

absl::Status ValidatePose(const Pose& pose) {
  const auto& [t, r, s] = pose.delta;
  for (const float number : {t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z, pose.weight}) {
    if (!std::isfinite(number)) return Invalid("its delta or weight holds NaN or infinity. Fix or remove it.");
  }
  if (r == glm::quat(0, 0, 0, 0)) return Invalid("its rotation is all zeros. The identity is 0, 0, 0, 1.");
  return ValidateEasing(pose.easing);
}

absl::Status ValidateNumber(const NumberPose& number) {
  if (!std::isfinite(number.value)) return Invalid("its value is NaN or infinite. Fix or remove it.");
  return ValidateEasing(number.easing);
}

absl::StatusOr<std::vector<const Keyframe*>> InTimeOrder(absl::Span<const Keyframe> keyframes) {
  KEYREEL_RETURN_IF_ERROR(CheckCount(keyframes.size(), kMaxKeyframes, "keyframes"));
  std::vector<const Keyframe*> sorted;
  sorted.reserve(keyframes.size());
  for (const Keyframe& keyframe : keyframes) {
    if (!(std::abs(keyframe.time) <= kMaxSeconds)) {
      return Invalid("Keyframe ", sorted.size(), " is at ", keyframe.time, " s. Times must be within ", kMaxSeconds,
                     " s of zero.");
    }
    sorted.push_back(&keyframe);
  }
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto* a, const auto* b) { return a->time < b->time; });
  return sorted;
}

bool Moves(const KeyList<Pose>& list, v1::Channel channel) {
  const KeyValue identity = ChannelOf({}, channel);
  return std::any_of(list.keys.begin(), list.keys.end(),
                     [&](const Pose* pose) { return ChannelOf(pose->delta, channel) != identity; });
}

// A channel that stays at rest keeps one key, so that the joint still wins it from clips of lower priority. Scale,
// which Roblox lacks, keeps none. If nothing moves, the rotation keeps every key, for their times and easings.
absl::Status AddTracks(const Joint& joint, const KeyList<Pose>& list, Clip& clip) {
  const Keys outline = list.Outline();
  const bool still = std::none_of(kChannels.begin(), kChannels.end(), [&](auto it) { return Moves(list, it); });
  for (const v1::Channel channel : kChannels) {
    const bool whole = still ? channel == v1::CHANNEL_ROTATION : Moves(list, channel);
    if (!whole && channel == v1::CHANNEL_SCALE) continue;
    Keys keys = whole ? outline : Keys{.times = KeyTimes::Listed({list.times[0]}), .easings = {outline.easings[0]}};
    keys.values.reserve(keys.times.size() * WidthOf(channel));
    for (size_t key = 0; key < keys.times.size(); ++key) AppendChannel(list.keys[key]->delta, channel, keys.values);
    const TrackTarget target{joint.name, channel};
    KEYREEL_ASSIGN_OR_RETURN(clip.tracks[target],
                             About(Describe(target), ApplyToRest(joint.rest, channel, std::move(keys))));
  }
  return absl::OkStatus();
}

class ClipBuilder {
 public:
  explicit ClipBuilder(const Skeleton& skeleton)
      : skeleton_(skeleton), index_(IndexJoints(skeleton)), joints_(skeleton.joints.size()) {
    clip_.tracks_start_at_first_key = true;
  }

  // Keyframes must come in time order, with trees that SkeletonForPoses has passed.
  absl::Status Add(const Keyframe& keyframe) {
    const double time = keyframe.time;
    StartRecord(keyframe);
    if (!keyframe.name.empty() && keyframe.name != "Keyframe") {
      clip_.events.push_back({.name = keyframe.name, .time = time, .names_keyframe = true});
    }
    for (const Marker& marker : keyframe.markers) clip_.events.push_back({marker.name, time, marker.value});
    for (const NumberPose& number : keyframe.numbers) {
      absl::Status status = ValidateNumber(number);
      if (status.ok()) status = curves_[number.name].Add(time, number);
      if (!status.ok()) return About("NumberPose " + Quoted(number.name), status);
    }
    return AddPoses(time, keyframe.poses);
  }

  absl::StatusOr<Clip> Finish(std::vector<std::string>& warnings) {
    FinishRecord();
    for (size_t joint = 0; joint < joints_.size(); ++joint) {
      if (joints_[joint].keys.empty()) continue;
      KEYREEL_RETURN_IF_ERROR(AddTracks(skeleton_.joints[joint], joints_[joint], clip_));
    }
    for (const auto& [name, list] : curves_) {
      Keys keys = list.Outline();
      for (const NumberPose* number : list.keys) keys.values.push_back(number->value);
      KEYREEL_ASSIGN_OR_RETURN(clip_.curves[name], Track::Create(kCurveWidth, std::move(keys)));
    }
    clip_.length = LastKeyTime(clip_);
    KEYREEL_RETURN_IF_ERROR(Validate(clip_, skeleton_));
    if (!dropped_deltas_.empty()) {
      warnings.push_back("a Pose of weight 0 is no key, so deltas of " + ListNames(dropped_deltas_) +
                         " were left out.");
    }
    if (!dropped_opaque_.empty()) {
      warnings.push_back("Keyframes at one time were merged, which left out opaque data of " +
                         ListNames(dropped_opaque_) + ".");
    }
    return std::move(clip_);
  }

 private:
  // Keyframes at one time share a record, unless each has opaque data to keep.
  void StartRecord(const Keyframe& keyframe) {
    std::vector<v1::KeyframeRecord>& records = clip_.keyframes;
    const bool new_time = records.empty() || records.back().time() != keyframe.time;
    if (new_time) FinishRecord();
    if (new_time || (!keyframe.opaque.empty() && !records.back().opaque().empty())) {
      records.emplace_back().set_time(keyframe.time);
    }
    if (!keyframe.opaque.empty()) records.back().set_opaque(keyframe.opaque);
  }

  void FinishRecord() {
    for (const auto& [joint, pose] : current_) {
      if (pose->weight == 1 && pose->opaque.empty()) continue;
      v1::PoseRecord& record = *clip_.keyframes.back().add_poses();
      record.set_joint(pose->name);
      record.set_weight(pose->weight);
      if (pose->weight == 0) record.set_easing(pose->easing);
      record.set_opaque(pose->opaque);
    }
    current_.clear();
  }

  absl::Status AddPoses(double time, const std::vector<Pose>& poses) {
    for (const Pose& pose : poses) {
      if (const absl::Status status = AddPose(time, pose); !status.ok()) {
        return About("Pose " + Quoted(pose.name), status);
      }
      KEYREEL_RETURN_IF_ERROR(AddPoses(time, pose.children));
    }
    return absl::OkStatus();
  }

  absl::Status AddPose(double time, const Pose& pose) {
    KEYREEL_RETURN_IF_ERROR(ValidatePose(pose));
    const auto found = index_.find(pose.name);
    if (found == index_.end()) return absl::OkStatus();
    const bool is_key = pose.weight != 0;
    if (is_key) KEYREEL_RETURN_IF_ERROR(joints_[found->second].Add(time, pose));
    if (!is_key && pose.delta != Transform{}) dropped_deltas_.insert(pose.name);
    const auto [entry, added] = current_.emplace(found->second, &pose);
    if (added) return absl::OkStatus();
    const Pose* loser = is_key ? std::exchange(entry->second, &pose) : &pose;
    if (!loser->opaque.empty() && loser->opaque != entry->second->opaque) dropped_opaque_.insert(pose.name);
    return absl::OkStatus();
  }

  const Skeleton& skeleton_;
  JointIndex index_;
  std::vector<KeyList<Pose>> joints_;
  std::map<std::string, KeyList<NumberPose>> curves_;
  // The Pose of each joint at the time being read.
  std::map<int, const Pose*> current_;
  std::set<std::string> dropped_deltas_;
  std::set<std::string> dropped_opaque_;
  Clip clip_;
};

}  // namespace

absl::StatusOr<Bundle> FromKeyframes(absl::Span<const Keyframe> keyframes, const Skeleton* rig,
                                     std::vector<std::string>* warnings) {
  if (rig != nullptr) KEYREEL_RETURN_IF_ERROR(About("the rig", Validate(*rig)));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<const Keyframe*> sorted, InTimeOrder(keyframes));
  std::vector<std::string> noticed;
  Bundle bundle;
  KEYREEL_ASSIGN_OR_RETURN(bundle.skeleton, SkeletonForPoses(sorted, rig, noticed));
  ClipBuilder builder(bundle.skeleton);
  for (const Keyframe* keyframe : sorted) {
    if (const absl::Status status = builder.Add(*keyframe); !status.ok()) {
      return About(absl::StrCat("the Keyframe at ", keyframe->time, " s"), status);
    }
  }
  KEYREEL_ASSIGN_OR_RETURN(bundle.clip, builder.Finish(noticed));
  if (warnings != nullptr) warnings->insert(warnings->end(), noticed.begin(), noticed.end());
  return bundle;
}

}  // namespace keyreel
