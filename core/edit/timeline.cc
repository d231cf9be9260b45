#include "keyreel/edit/timeline.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/edit/cut.h"
#include "core/edit/each_track.h"
#include "core/edit/editable.h"
#include "core/edit/frame_numbers.h"
#include "core/edit/keyframe_list.h"
#include "core/model/clip_rules.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

void WarnOfWhatWasCut(const Clip& before, const Clip& clip, std::vector<std::string>* warnings) {
  std::multiset<std::string> lost;
  for (const Event& event : before.events) lost.insert(event.name);
  for (const Event& event : clip.events) lost.erase(lost.find(event.name));
  if (!lost.empty()) {
    Warn(warnings, absl::StrCat("left out the events outside the range: ", ListNames({lost.begin(), lost.end()}), "."));
  }
  const auto opaque = [](const Clip& it) { return std::count_if(it.keyframes.begin(), it.keyframes.end(), HasOpaque); };
  if (opaque(clip) < opaque(before)) {
    Warn(warnings, "left out the authoring tool's own data, such as tags, that keyframes outside the range held.");
  }
}

absl::StatusOr<TrackPtr> ResampleTrack(const TrackPtr& track, const TrackRole& role, double length, FrameRate rate,
                                       int64_t last_frame) {
  const std::vector<v1::Easing>& easings = track->keys().easings;
  const bool steps = easings == std::vector{v1::EASING_STEP} || easings == std::vector{v1::EASING_ROBLOX_CONSTANT_OUT};
  LooseKeys keys;
  for (int64_t frame = 0; frame <= last_frame; ++frame) {
    const double time = rate.Seconds(frame) > length + kKeyTolerance ? length : rate.Seconds(frame);
    if (role.starts_late && time < track->times().front() - kKeyTolerance) continue;
    keys.push_back({time, KeyedValue(*track, time, role.holds), steps ? easings.front() : v1::EASING_LINEAR});
  }
  if (keys.empty()) return nullptr;
  return Tighten(track->width(), keys, rate, track);
}

}  // namespace

absl::StatusOr<Clip> Trim(const Clip& clip, const Skeleton& skeleton, double start, double end,
                          std::vector<std::string>* warnings) {
  if (start > clip.length + kKeyTolerance || end < -kKeyTolerance) {
    return Invalid("the clip runs from 0 to ", clip.length, " s, so it has nothing from ", start, " s to ", end,
                   " s. Give a range within it.");
  }
  KEYREEL_ASSIGN_OR_RETURN(Clip result, Cut(clip, start, end, CurvedSpans::kDivide));
  // Keys outside the clip did not play, and must not start to.
  if (start < -kKeyTolerance || end > clip.length + kKeyTolerance) {
    KEYREEL_ASSIGN_OR_RETURN(const Clip played, Cut(clip, 0, clip.length, CurvedSpans::kDivide));
    KEYREEL_ASSIGN_OR_RETURN(result, Cut(played, start, end, CurvedSpans::kDivide));
    Warn(warnings, absl::StrCat("the clip ran from 0 to ", clip.length, " s, and holds its pose outside that."));
  }
  KEYREEL_RETURN_IF_ERROR(Validate(result, skeleton));
  KeepRootJoint(clip, skeleton, result);
  FollowBaseFrame(
      clip, [&](double seconds) { return seconds - start; }, result, warnings);
  if (start != 0 || end != clip.length) WarnOfScaledBase(clip, warnings);
  WarnOfWhatWasCut(clip, result, warnings);
  return result;
}

absl::StatusOr<Clip> Retime(const Clip& clip, double length, std::vector<std::string>* warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  if (length == clip.length) return clip;
  if (!(length > kKeyTolerance && length <= kMaxSeconds)) {
    return Invalid("a clip cannot be made to last ", length, " s. Give a length above 0 and up to ", kMaxSeconds,
                   " s, or trim it to keep one pose.");
  }
  if (clip.length <= kKeyTolerance) {
    KEYREEL_ASSIGN_OR_RETURN(const Clip pose, Cut(clip, 0, 0, CurvedSpans::kDivide));
    WarnOfWhatWasCut(clip, pose, warnings);
    return Cut(pose, 0, length, CurvedSpans::kDivide);
  }
  const auto moved = [&](double seconds) {
    return seconds == clip.length ? length : OnFrame(seconds / clip.length * length, clip.frame_rate);
  };
  Clip result = clip;
  result.length = length;
  KEYREEL_RETURN_IF_ERROR(ChangeEachTrack(result, [&](const TrackPtr& track, const TrackRole&) {
    LooseKeys keys = Loosen(*track);
    for (LooseKey& key : keys) {
      key.time = moved(key.time);
      for (KeyValue* tangent : {&key.in_tangent, &key.out_tangent}) {
        for (float& slope : *tangent) slope = static_cast<float>(slope * clip.length / length);
      }
    }
    return Tighten(track->width(), keys, clip.frame_rate, track);
  }));
  for (Event& event : result.events) {
    event.time = moved(event.time);
    event.duration = moved(event.duration);
  }
  KEYREEL_RETURN_IF_ERROR(ValidateEvents(result.events));
  for (v1::KeyframeRecord& keyframe : result.keyframes) {
    keyframe.set_time(moved(keyframe.time()));
    KEYREEL_RETURN_IF_ERROR(CheckEditTime(keyframe.time()));
  }
  FollowBaseFrame(clip, moved, result, warnings);
  return result;
}

absl::StatusOr<Clip> Resample(const Clip& clip, FrameRate rate, std::vector<std::string>* warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  if (rate.numerator == 0 || rate.denominator == 0) {
    return Invalid("the frame rate has a zero in it. Give a rate such as 30/1.");
  }
  const auto last_frame =
      static_cast<int64_t>(std::ceil(std::max(clip.length - kKeyTolerance, 0.0) * rate.PerSecond()));
  const size_t limit = clip.keyframes.empty() ? kMaxKeysPerTrack : kMaxKeyframes;
  KEYREEL_RETURN_IF_ERROR(CheckCount(last_frame + 1, limit, "frames at that rate"));
  const auto keeps_keys = [](const Track& track, const TrackRole& role) { return role.in_layer || track.size() == 1; };
  Clip result = clip;
  uint64_t bytes = 0;
  KEYREEL_RETURN_IF_ERROR(ChangeEachTrack(result, [&](const TrackPtr& track, const TrackRole& role) {
    bytes += keeps_keys(*track, role) ? track->decoded_bytes() : (last_frame + 1) * track->width() * sizeof(float);
    return track;
  }));
  KEYREEL_RETURN_IF_ERROR(CheckSize(bytes, kMaxClipBytes, "at that rate, the clip"));
  result.frame_rate = rate;
  result.first_frame = std::llround(clip.frame_rate.Seconds(clip.first_frame) * rate.PerSecond());
  if (rate != clip.frame_rate) result.timecode = MoveTimecode(clip.timecode, clip.frame_rate, 0, rate);
  KEYREEL_RETURN_IF_ERROR(
      ChangeEachTrack(result, [&](const TrackPtr& track, const TrackRole& role) -> absl::StatusOr<TrackPtr> {
        return keeps_keys(*track, role) ? track : ResampleTrack(track, role, clip.length, rate, last_frame);
      }));
  FollowKeys(clip, result);
  FollowBaseFrame(
      clip, [](double seconds) { return seconds; }, result, warnings);
  return result;
}

}  // namespace keyreel
