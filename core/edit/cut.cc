#include "core/edit/cut.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/edit/each_track.h"
#include "core/edit/editable.h"
#include "core/edit/frame_numbers.h"
#include "core/edit/keyframe_list.h"
#include "core/edit/refit.h"
#include "core/platform/status.h"
#include "core/playback/easing.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// Whether InsertKey keeps the shape of a span with this easing.
bool Divides(v1::Easing easing) {
  return easing != v1::EASING_ROBLOX_CONSTANT_IN_OUT &&
         (Ease(easing, 0.25) == 0.25 || Ease(easing, 0.25) == Ease(easing, 0.75));
}

// The keys that follow the span from `from` to `to`, both included, with one at each of `times`.
absl::StatusOr<LooseKeys> RefitSpan(int width, LooseKey from, LooseKey to, const std::vector<double>& times,
                                    FrameRate rate) {
  // A refit runs from time 0.
  const double start = from.time;
  LooseKeys marks;
  for (const double time : times) {
    const bool between = time > start + kKeyTolerance && time < to.time - kKeyTolerance;
    if (between && (marks.empty() || time - start > marks.back().time)) marks.push_back({time - start});
  }
  const Clip span{.length = to.time - start, .frame_rate = rate};
  marks.push_back({span.length});
  KEYREEL_ASSIGN_OR_RETURN(const TrackPtr marked, Tighten(kCurveWidth, marks, rate, nullptr));
  KEYREEL_ASSIGN_OR_RETURN(const TrackPtr eased,
                           Tighten(width, {{0, from.value, from.easing}, {span.length, to.value}}, rate, nullptr));
  KEYREEL_ASSIGN_OR_RETURN(LooseKeys keys, RefitKeys(span, {width, {eased.get(), marked.get()}},
                                                     [&](double seconds) { return SampleValue(*eased, seconds); }));
  if (keys.size() == 1) return LooseKeys{from, to};
  for (LooseKey& key : keys) {
    const auto mark = std::find_if(times.begin(), times.end(), [&](double time) { return time - start == key.time; });
    key.time = mark == times.end() ? OnFrame(start + key.time, rate) : *mark;
  }
  from.easing = keys.front().easing;
  keys.front() = from;
  keys.back() = to;
  return keys;
}

// The key before `seconds`, if that is between two keys.
std::optional<size_t> SpanAround(const Track& track, double seconds) {
  const size_t next = track.times().CountUpTo(seconds + kKeyTolerance);
  if (next == 0 || next == track.size() || track.times()[next - 1] >= seconds - kKeyTolerance) return std::nullopt;
  return next - 1;
}

struct Range {
  double start = 0;
  double end = 0;
  FrameRate rate;

  bool Before(double seconds) const { return seconds < start - kKeyTolerance; }
  bool After(double seconds) const { return seconds > end + kKeyTolerance; }
  double Shift(double seconds) const { return start == 0 ? seconds : OnFrame(seconds - start, rate); }
};

absl::StatusOr<TrackPtr> CutTrack(const TrackPtr& track, const TrackRole& role, const Range& range, CurvedSpans spans) {
  const KeyTimes& times = track->times();
  if (track->size() == 1 && times.front() == 0) return track;
  if (role.starts_late && range.After(times.front()) && times.front() > kKeyTolerance) return nullptr;
  std::vector<double> cuts;
  // What drove its joint from the clip's start still does.
  if (role.starts_late && range.start < times.front() && times.front() <= kKeyTolerance) cuts.push_back(range.start);
  for (const double time : {range.start, range.end}) {
    const std::optional<size_t> span = SpanAround(*track, time);
    if (!span) continue;
    const v1::Easing easing = track->easing(*span);
    if (spans == CurvedSpans::kDivide || role.holds || (easing != v1::EASING_CUBIC && Divides(easing))) {
      cuts.push_back(time);
    }
  }
  KEYREEL_ASSIGN_OR_RETURN(LooseKeys keys, DivideAt(*track, cuts, role.holds, range.rate));
  auto first = keys.begin();
  while (first + 1 != keys.end() && first[1].time <= range.start + kKeyTolerance) ++first;
  auto last = first;
  while (last + 1 != keys.end() && last->time < range.end - kKeyTolerance) ++last;
  keys = LooseKeys(first, last + 1);
  for (LooseKey& key : keys) {
    const bool only_held = keys.size() == 1 && (range.Before(key.time) || range.After(key.time));
    key.time = only_held ? 0 : range.Shift(key.time);
  }
  return Tighten(track->width(), keys, range.rate, track);
}

}  // namespace

absl::StatusOr<LooseKeys> DivideAt(const Track& track, const std::vector<double>& times, bool holds, FrameRate rate) {
  LooseKeys keys = Loosen(track);
  std::optional<size_t> refitted;
  // From the end, so that the earlier keys stay where the track has them.
  for (auto time = times.rbegin(); time != times.rend(); ++time) {
    const std::optional<size_t> span = SpanAround(track, *time);
    if (span && span != refitted && !holds && !Divides(track.easing(*span))) {
      refitted = span;
      const auto from = keys.begin() + static_cast<ptrdiff_t>(*span);
      KEYREEL_ASSIGN_OR_RETURN(const LooseKeys fitted, RefitSpan(track.width(), from[0], from[1], times, rate));
      keys.insert(keys.erase(from, from + 2), fitted.begin(), fitted.end());
    }
    InsertKey(track, *time, holds, keys);
  }
  return keys;
}

absl::StatusOr<Clip> Cut(const Clip& clip, double start, double end, CurvedSpans spans) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  if (!(start <= end && std::abs(start) <= kMaxSeconds && std::abs(end) <= kMaxSeconds)) {
    return Invalid("a clip cannot run from ", start, " s to ", end,
                   " s. Give a start that is not after the end, within ", kMaxSeconds, " s of zero.");
  }
  const FrameRate rate = clip.frame_rate;
  const Range range{start, end, rate};
  Clip result = clip;
  result.length = range.Shift(end);
  result.first_frame += std::llround(start * rate.PerSecond());
  if (start != 0) result.timecode = MoveTimecode(clip.timecode, rate, result.first_frame - clip.first_frame, rate);
  KEYREEL_RETURN_IF_ERROR(ChangeEachTrack(
      result, [&](const TrackPtr& track, const TrackRole& role) { return CutTrack(track, role, range, spans); }));
  result.events = CutEvents(clip.events, start, end, rate);
  std::erase_if(result.keyframes,
                [&](const v1::KeyframeRecord& it) { return range.Before(it.time()) || range.After(it.time()); });
  for (v1::KeyframeRecord& keyframe : result.keyframes) keyframe.set_time(range.Shift(keyframe.time()));
  if (result.keyframes.empty() && !clip.keyframes.empty()) result.keyframes.emplace_back().set_time(result.length);
  FollowKeys(result);
  return result;
}

std::vector<Event> CutEvents(const std::vector<Event>& events, double start, double end, FrameRate rate) {
  const Range range{start, end, rate};
  std::vector<Event> kept;
  for (Event event : events) {
    const double stop = event.time + event.duration;
    if (range.Before(stop) || range.After(event.time)) continue;
    if (range.Before(event.time) || range.After(stop)) {
      event.time = std::max(event.time, start);
      event.duration = OnFrame(std::min(stop, end) - event.time, rate);
      if (event.duration <= kKeyTolerance) continue;
    }
    // Just outside the clip it would never fire.
    event.time = range.Shift(std::clamp(event.time, start, end));
    kept.push_back(std::move(event));
  }
  return kept;
}

}  // namespace keyreel
