#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "core/edit/flatten.h"
#include "core/edit/key_plan.h"
#include "core/edit/rest_frame.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/keyframes.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// Every Pose has its own copy of its joint's name.
constexpr uint64_t kMaxPoseNameBytes = uint64_t{128} << 20;

absl::Status TooManyPoses() {
  return Invalid("as Keyframes the clip would have more than ", kMaxPoses,
                 " Poses, which is the limit. Use its tracks instead, or shorten it.");
}

// The authored bits at a key, where sampling would normalise a rotation.
KeyValue ValueAt(const Track& track, double time) {
  KeyValue value{};
  const size_t next = track.times().CountUpTo(time);
  if (next > 0 && track.times()[next - 1] == time) {
    std::copy_n(track.value(next - 1).begin(), track.width(), value.begin());
  } else {
    SampleTrack(track, time, absl::MakeSpan(value.data(), track.width()));
  }
  return value;
}

// A Pose that is yet to be made.
struct PoseSlot {
  double time = 0;
  int joint = 0;
  bool keyed = false;
  v1::Easing easing = v1::EASING_LINEAR;
  const v1::PoseRecord* record = nullptr;
};

struct NumberSlot {
  PlannedKey key;
  const std::pair<const std::string, TrackPtr>* curve = nullptr;
};

// Works out in little memory which Poses there will be, so that too many are refused before any is made.
class KeyframeWriter {
 public:
  KeyframeWriter(const Clip& clip, const Skeleton& skeleton)
      : clip_(clip), skeleton_(skeleton), index_(IndexJoints(skeleton)), tracks_(skeleton.joints.size()) {
    for (const auto& [target, track] : clip.tracks) {
      tracks_[index_.at(target.joint)].emplace_back(target.channel, track.get());
    }
  }

  absl::StatusOr<std::vector<Keyframe>> Write(std::vector<std::string>& warnings) {
    KEYREEL_RETURN_IF_ERROR(PlanJoints());
    PlanRecords();
    KEYREEL_RETURN_IF_ERROR(PlanParents());
    KEYREEL_RETURN_IF_ERROR(PlanCurves());
    KEYREEL_RETURN_IF_ERROR(CheckNames());
    KEYREEL_RETURN_IF_ERROR(WritePoses());
    for (const auto& [key, curve] : numbers_) {
      At(key.time).numbers.push_back({curve->first, ValueAt(*curve->second, key.time)[0], key.easing});
    }
    WriteEvents(warnings);
    WriteRecords();
    WriteEnd(warnings);
    if (!baked_.empty()) {
      warnings.push_back(absl::StrCat("Keyframes cannot hold the interpolation of ", ListNames(baked_),
                                      " exactly, so it was baked at ", clip_.frame_rate.PerSecond(),
                                      " frames a second."));
    }
    std::vector<Keyframe> keyframes;
    keyframes.reserve(keyframes_.size());
    for (auto& [time, keyframe] : keyframes_) keyframes.push_back(std::move(keyframe));
    return keyframes;
  }

 private:
  absl::StatusOr<KeyPlan> Plan(const std::string& name, absl::Span<const PlannedTrack> tracks, bool from_zero) {
    std::optional<KeyPlan> plan =
        PlanKeys(tracks, from_zero, clip_.frame_rate, kMaxPoses - poses_.size() - numbers_.size());
    if (!plan) return TooManyPoses();
    if (plan->baked) baked_.insert(name);
    return *std::move(plan);
  }

  absl::Status PlanJoints() {
    const bool late = clip_.tracks_start_at_first_key;
    for (size_t index = 0; index < tracks_.size(); ++index) {
      const Joint& joint = skeleton_.joints[index];
      std::vector<PlannedTrack> planned;
      for (const auto& [channel, track] : tracks_[index]) {
        planned.push_back({track, late && ValueAt(*track, track->times().front()) != ChannelOf(joint.rest, channel)});
      }
      // Poses leave a joint alone until their first key, so a track that holds its first key needs one at time 0.
      KEYREEL_ASSIGN_OR_RETURN(const KeyPlan plan, Plan(joint.name, planned, !late));
      for (const PlannedKey& key : plan.keys) poses_.push_back({key.time, static_cast<int>(index), true, key.easing});
    }
    return absl::OkStatus();
  }

  // Also puts the slots in order, one for each time and joint.
  void PlanRecords() {
    for (const v1::KeyframeRecord& keyframe : clip_.keyframes) {
      for (const v1::PoseRecord& record : keyframe.poses()) {
        const bool plain = record.easing() == v1::EASING_UNSPECIFIED || record.easing() == v1::EASING_CUBIC;
        poses_.push_back(
            {keyframe.time(), index_.at(record.joint()), false, plain ? v1::EASING_LINEAR : record.easing(), &record});
      }
    }
    std::stable_sort(poses_.begin(), poses_.end(), InOrder);
    size_t kept = 0;
    for (const PoseSlot& slot : poses_) {
      if (kept > 0 && !InOrder(poses_[kept - 1], slot)) {
        poses_[kept - 1].record = slot.record;
      } else {
        poses_[kept++] = slot;
      }
    }
    poses_.resize(kept);
  }

  // Adds a slot for each joint that is only the way to one below it.
  absl::Status PlanParents() {
    std::vector<int> depths;
    depths.reserve(skeleton_.joints.size());
    for (const Joint& joint : skeleton_.joints) {
      depths.push_back(joint.parent == Joint::kNoParent ? 1 : depths[joint.parent] + 1);
    }
    if (poses_.size() > kMaxPoses) return TooManyPoses();
    // A time's slots come parents first, so a parent that has one of its own has been seen by then.
    std::vector<double> last_seen(skeleton_.joints.size(), HUGE_VAL);
    for (size_t index = 0, count = poses_.size(); index < count; ++index) {
      const PoseSlot slot = poses_[index];
      if (depths[slot.joint] > kMaxPoseDepth) {
        return Invalid("joint ", Quoted(skeleton_.joints[slot.joint].name), " is more than ", kMaxPoseDepth,
                       " levels deep, which is the limit for Keyframes. Use the clip's tracks instead.");
      }
      last_seen[slot.joint] = slot.time;
      for (int joint = Parent(slot.joint); joint != Joint::kNoParent; joint = Parent(joint)) {
        if (std::exchange(last_seen[joint], slot.time) == slot.time) break;
        if (poses_.size() == kMaxPoses) return TooManyPoses();
        poses_.push_back({slot.time, joint});
      }
    }
    std::stable_sort(poses_.begin(), poses_.end(), InOrder);
    return absl::OkStatus();
  }

  absl::Status PlanCurves() {
    for (const auto& curve : clip_.curves) {
      KEYREEL_ASSIGN_OR_RETURN(const KeyPlan plan, Plan(curve.first, {PlannedTrack{curve.second.get()}}, false));
      for (const PlannedKey& key : plan.keys) numbers_.push_back({key, &curve});
    }
    return absl::OkStatus();
  }

  absl::Status CheckNames() const {
    uint64_t bytes = 0;
    for (const PoseSlot& slot : poses_) bytes += skeleton_.joints[slot.joint].name.size();
    for (const NumberSlot& slot : numbers_) bytes += slot.curve->first.size();
    return CheckSize(bytes, kMaxPoseNameBytes, "as Keyframes, the text of the clip's Pose names");
  }

  absl::Status WritePoses() {
    // The list that takes each joint's children at the current time. Reserving keeps those pointers good.
    std::vector<std::vector<Pose>*> children(skeleton_.joints.size());
    std::vector<size_t> child_counts(skeleton_.joints.size() + 1);
    for (auto first = poses_.begin(), last = first; first != poses_.end(); first = last) {
      for (; last != poses_.end() && last->time == first->time; ++last) ++child_counts[Parent(last->joint) + 1];
      std::vector<Pose>& top = At(first->time).poses;
      top.reserve(std::exchange(child_counts[0], 0));
      for (auto slot = first; slot != last; ++slot) {
        const int parent = Parent(slot->joint);
        Pose& pose = (parent == Joint::kNoParent ? top : *children[parent]).emplace_back();
        KEYREEL_RETURN_IF_ERROR(Fill(*slot, pose));
        pose.children.reserve(std::exchange(child_counts[slot->joint + 1], 0));
        children[slot->joint] = &pose.children;
      }
    }
    return absl::OkStatus();
  }

  absl::Status Fill(const PoseSlot& slot, Pose& pose) const {
    const Joint& joint = skeleton_.joints[slot.joint];
    pose.name = joint.name;
    pose.easing = slot.easing;
    pose.weight = slot.keyed ? 1 : 0;
    if (slot.record != nullptr) pose.opaque = slot.record->opaque();
    if (!slot.keyed) return absl::OkStatus();
    if (slot.record != nullptr && slot.record->weight() != 0) pose.weight = slot.record->weight();
    Transform local = joint.rest;
    for (const auto& [channel, track] : tracks_[slot.joint]) {
      if (clip_.tracks_start_at_first_key && slot.time < track->times().front()) continue;
      SetChannel(channel, ValueAt(*track, slot.time), local);
    }
    const std::optional<Transform> delta = DeltaFromRest(joint.rest, local);
    if (!delta) {
      return Invalid("joint ", Quoted(joint.name), " rests at a scale of about zero, so no change from its rest gives ",
                     "its transform at ", slot.time, " s. Use the clip's tracks instead.");
    }
    pose.delta = *delta;
    return absl::OkStatus();
  }

  void WriteEvents(std::vector<std::string>& warnings) {
    std::set<std::string> demoted;
    for (const Event& event : clip_.events) {
      if (event.names_keyframe && event.value.empty() && event.name != "Keyframe") {
        Keyframe& keyframe = At(event.time);
        (keyframe.name.empty() ? keyframe : Add(event.time)).name = event.name;
        continue;
      }
      if (event.names_keyframe) demoted.insert(event.name);
      At(event.time).markers.push_back({event.name, event.value});
    }
    if (demoted.empty()) return;
    warnings.push_back("a Keyframe's name cannot hold the events " + ListNames(demoted) + ", so they became markers.");
  }

  void WriteRecords() {
    for (const v1::KeyframeRecord& record : clip_.keyframes) {
      Keyframe& keyframe = At(record.time());
      if (!record.opaque().empty()) (keyframe.opaque.empty() ? keyframe : Add(record.time())).opaque = record.opaque();
    }
  }

  // Keyframes have no length but the time of the last.
  void WriteEnd(std::vector<std::string>& warnings) {
    const double last = keyframes_.empty() ? 0 : std::max(keyframes_.rbegin()->first, 0.0);
    if (clip_.length - last > kKeyTolerance) Add(clip_.length);
    if (last - clip_.length > kKeyTolerance) {
      warnings.push_back(absl::StrCat("the clip ends at ", clip_.length, " s, but its Keyframes run to ", last, " s."));
    }
  }

  static bool InOrder(const PoseSlot& a, const PoseSlot& b) {
    return std::tie(a.time, a.joint) < std::tie(b.time, b.joint);
  }

  int Parent(int joint) const { return skeleton_.joints[joint].parent; }

  Keyframe& Add(double time) { return keyframes_.emplace(time, Keyframe{.time = time})->second; }

  // The last Keyframe at `time`. There are several only where one could not hold every name or all opaque data.
  Keyframe& At(double time) {
    const auto after = keyframes_.upper_bound(time);
    return after != keyframes_.begin() && std::prev(after)->first == time ? std::prev(after)->second : Add(time);
  }

  const Clip& clip_;
  const Skeleton& skeleton_;
  JointIndex index_;
  std::vector<std::vector<std::pair<v1::Channel, const Track*>>> tracks_;
  std::vector<PoseSlot> poses_;
  std::vector<NumberSlot> numbers_;
  std::set<std::string> baked_;
  std::multimap<double, Keyframe> keyframes_;
};

}  // namespace

absl::StatusOr<std::vector<Keyframe>> ToKeyframes(const Clip& clip, const Skeleton& skeleton,
                                                  std::vector<std::string>* warnings) {
  std::vector<std::string> noticed;
  KEYREEL_ASSIGN_OR_RETURN(const Clip flat, FlattenLayers(clip, skeleton, noticed));
  absl::StatusOr<std::vector<Keyframe>> keyframes = KeyframeWriter(flat, skeleton).Write(noticed);
  if (keyframes.ok() && warnings != nullptr) warnings->insert(warnings->end(), noticed.begin(), noticed.end());
  return keyframes;
}

}  // namespace keyreel
