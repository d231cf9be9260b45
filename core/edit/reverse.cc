#include <algorithm>
#include <array>
#include <utility>

#include "core/edit/each_track.h"
#include "core/edit/editable.h"
#include "core/edit/frame_numbers.h"
#include "core/edit/keyframe_list.h"
#include "core/edit/loose_keys.h"
#include "core/platform/status.h"
#include "keyreel/edit/timeline.h"

namespace keyreel {
namespace {

// Each is the other played backwards. Any easing that is not here is its own reverse, but for BOUNCE_IN_OUT.
constexpr std::array<std::pair<v1::Easing, v1::Easing>, 6> kOpposites = {{
    {v1::EASING_ROBLOX_LINEAR_IN, v1::EASING_ROBLOX_LINEAR_OUT},
    {v1::EASING_ROBLOX_CONSTANT_IN, v1::EASING_ROBLOX_CONSTANT_OUT},
    {v1::EASING_ROBLOX_ELASTIC_IN, v1::EASING_ROBLOX_ELASTIC_OUT},
    {v1::EASING_ROBLOX_CUBIC_IN, v1::EASING_ROBLOX_CUBIC_OUT},
    {v1::EASING_ROBLOX_BOUNCE_IN, v1::EASING_ROBLOX_BOUNCE_OUT},
    {v1::EASING_ROBLOX_CUBIC_V2_IN, v1::EASING_ROBLOX_CUBIC_V2_OUT},
}};

class Reversal {
 public:
  Reversal(const Clip& clip, const Skeleton& skeleton)
      : clip_(clip), skeleton_(skeleton), index_(IndexJoints(skeleton)) {}

  double Time(double seconds) const {
    return seconds == 0 ? clip_.length : OnFrame(clip_.length - seconds, clip_.frame_rate);
  }

  absl::StatusOr<TrackPtr> Apply(const TrackPtr& track, const TrackRole& role) const {
    const bool waits = role.starts_late && track->times().front() > kKeyTolerance;
    if (track->size() == 1 && !waits) return track;
    LooseKeys keys = role.holds ? Loosen(*track) : WithoutDoubleBounces(*track);
    // What holds its last key to the end has to drive its joint from the start.
    if (role.starts_late && !role.holds) InsertKey(*track, clip_.length, false, keys);
    if (waits) {
      const KeyValue rest = ChannelOf(skeleton_.joints[index_.at(role.target->joint)].rest, role.target->channel);
      keys.insert(keys.begin(), {0, rest, v1::EASING_STEP});
    }
    std::reverse(keys.begin(), keys.end());
    if (role.holds) {
      ReverseHolds(keys);
    } else {
      ReverseSpans(keys);
    }
    for (LooseKey& key : keys) {
      std::swap(key.in_tangent, key.out_tangent);
      for (KeyValue* tangent : {&key.in_tangent, &key.out_tangent}) {
        for (float& slope : *tangent) slope = 0 - slope;
      }
    }
    return Tighten(track->width(), keys, clip_.frame_rate, track);
  }

 private:
  // BOUNCE_IN_OUT is BOUNCE_IN twice, and no easing is that backwards.
  static LooseKeys WithoutDoubleBounces(const Track& track) {
    LooseKeys keys;
    for (const LooseKey& key : Loosen(track)) {
      if (!keys.empty() && keys.back().easing == v1::EASING_ROBLOX_BOUNCE_IN_OUT) {
        const double middle = (keys.back().time + key.time) / 2;
        keys.back().easing = v1::EASING_ROBLOX_BOUNCE_IN;
        keys.push_back({middle, SampleValue(track, middle), v1::EASING_ROBLOX_BOUNCE_IN});
      }
      keys.push_back(key);
    }
    return keys;
  }

  v1::Easing Opposite(v1::Easing easing) const {
    if (easing == v1::EASING_STEP) return v1::EASING_ROBLOX_CONSTANT_IN;
    if (easing == v1::EASING_ROBLOX_CONSTANT_IN && clip_.keyframes.empty()) return v1::EASING_STEP;
    for (const auto& [one, other] : kOpposites) {
      if (easing == one || easing == other) return easing == one ? other : one;
    }
    return easing;
  }

  // A span's easing belongs to the key at its other end now.
  void ReverseSpans(LooseKeys& keys) const {
    const v1::Easing unused = keys.front().easing;
    for (size_t key = 0; key < keys.size(); ++key) {
      keys[key].time = Time(keys[key].time);
      keys[key].easing = Opposite(key + 1 < keys.size() ? keys[key + 1].easing : unused);
    }
  }

  // A held key starts just after the time at which its hold ended.
  void ReverseHolds(LooseKeys& keys) const {
    double start = 0;
    for (LooseKey& key : keys) {
      const double next = OnFrame(Time(key.time) + kJump, clip_.frame_rate);
      key.time = std::exchange(start, next);
    }
  }

  const Clip& clip_;
  const Skeleton& skeleton_;
  JointIndex index_;
};

}  // namespace

absl::StatusOr<Clip> Reverse(const Clip& clip, const Skeleton& skeleton, std::vector<std::string>* warnings) {
  KEYREEL_ASSIGN_OR_RETURN(Clip played, Trim(clip, skeleton, 0, clip.length, warnings));
  if (played.length <= kKeyTolerance) return played;
  const Reversal reversal(played, skeleton);
  Clip result = played;
  KEYREEL_RETURN_IF_ERROR(ChangeEachTrack(
      result, [&](const TrackPtr& track, const TrackRole& role) { return reversal.Apply(track, role); }));
  for (Event& event : result.events) event.time = std::max(reversal.Time(event.time + event.duration), 0.0);
  std::stable_sort(result.events.begin(), result.events.end(),
                   [](const Event& a, const Event& b) { return a.time < b.time; });
  for (v1::KeyframeRecord& keyframe : result.keyframes) keyframe.set_time(reversal.Time(keyframe.time()));
  FollowKeys(result);
  KEYREEL_RETURN_IF_ERROR(Validate(result, skeleton));
  KeepRootJoint(played, skeleton, result);
  FollowBaseFrame(
      played, [&](double seconds) { return reversal.Time(seconds); }, result, warnings);
  WarnOfScaledBase(clip, warnings);
  return result;
}

}  // namespace keyreel
