#include "core/edit/timing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// Collects the keys of a new track from an old one.
class KeyCopier {
 public:
  explicit KeyCopier(const Track& from) : from_(from) {}

  void Copy(size_t key, double time) { Add(time, from_.value(key), from_.easing(key), key); }

  // Adds the value at `seconds` of the old track. `easing` is not cubic.
  void Sample(double seconds, double time, v1::Easing easing) {
    std::array<float, kRotationWidth> value{};
    const absl::Span<float> span(value.data(), from_.width());
    SampleTrack(from_, seconds, span);
    Add(time, span, easing, 0);
  }

  absl::StatusOr<TrackPtr> Finish(FrameRate rate) {
    if (std::find(keys_.easings.begin(), keys_.easings.end(), v1::EASING_CUBIC) == keys_.easings.end()) {
      keys_.in_tangents = {};
      keys_.out_tangents = {};
    }
    keys_.times = KeyTimes::Listed(std::move(times_), rate);
    return Track::Create(from_.width(), std::move(keys_));
  }

 private:
  void Add(double time, absl::Span<const float> value, v1::Easing easing, size_t tangents_from) {
    times_.push_back(time);
    keys_.values.insert(keys_.values.end(), value.begin(), value.end());
    keys_.easings.push_back(easing);
    if (from_.keys().in_tangents.empty()) return;
    for (size_t at = tangents_from * value.size(), end = at + value.size(); at < end; ++at) {
      keys_.in_tangents.push_back(from_.keys().in_tangents[at]);
      keys_.out_tangents.push_back(from_.keys().out_tangents[at]);
    }
  }

  const Track& from_;
  std::vector<double> times_;
  Keys keys_;
};

absl::Status ChangeTracks(Clip& clip, absl::FunctionRef<absl::StatusOr<TrackPtr>(const TrackPtr&)> change) {
  for (auto& [target, track] : clip.tracks) {
    KEYREEL_ASSIGN_OR_RETURN(track, change(track));
  }
  for (auto& [name, curve] : clip.curves) {
    KEYREEL_ASSIGN_OR_RETURN(curve, change(curve));
  }
  return absl::OkStatus();
}

std::vector<const Track*> AllTracks(const Clip& clip) {
  std::vector<const Track*> tracks;
  for (const auto& [target, track] : clip.tracks) tracks.push_back(track.get());
  for (const auto& [name, curve] : clip.curves) tracks.push_back(curve.get());
  return tracks;
}

double NearestFrameTime(double seconds, FrameRate rate) {
  return rate.Seconds(std::llround(seconds * rate.PerSecond()));
}

// Subtracts, undoing the rounding that would take a key off its frame.
double Shift(double seconds, double start, FrameRate rate) {
  const double frame_time = NearestFrameTime(seconds - start, rate);
  return std::abs(frame_time - (seconds - start)) < 1e-10 ? frame_time : seconds - start;
}

// The HH:MM:SS:FF that is `frames` later, counted at the rate `to`. Any other form, such as drop-frame, gives none,
// which is better than a wrong one.
std::string MoveTimecode(const std::string& timecode, FrameRate from, int64_t frames, FrameRate to) {
  const std::vector<absl::string_view> parts = absl::StrSplit(timecode, ':');
  const int64_t old_base = std::max<int64_t>(std::llround(from.PerSecond()), 1);
  const int64_t base = std::max<int64_t>(std::llround(to.PerSecond()), 1);
  if (parts.size() != 4 || std::max(old_base, base) > 1000) return "";
  int64_t count = 0;
  for (size_t part = 0; part < parts.size(); ++part) {
    uint32_t number = 0;
    if (!absl::SimpleAtoi(parts[part], &number) || number > 1000) return "";
    count = count * (part == 3 ? old_base : 60) + number;
  }
  const int64_t day = int64_t{86400} * old_base;
  count = ((count + frames) % day + day) % day * base / old_base;
  const int64_t seconds = count / base;
  return absl::StrFormat("%02d:%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60, count % base);
}

// Whether a span with this easing is the same when a key is put into it.
bool Divides(v1::Easing easing) { return easing == v1::EASING_LINEAR || easing == v1::EASING_STEP; }

absl::StatusOr<TrackPtr> TrimTrack(const Track& track, double start, double end, FrameRate rate) {
  const KeyTimes& times = track.times();
  // The keys at or just outside each end.
  const size_t first = std::max<size_t>(times.CountUpTo(start + kKeyTolerance), 1) - 1;
  const size_t last = std::max(first, std::min(times.CountUpTo(end - kKeyTolerance), times.size() - 1));
  KeyCopier copier(track);
  for (size_t key = first; key <= last; ++key) {
    if (times[key] < start - kKeyTolerance && (key == last || Divides(track.easing(key)))) {
      copier.Sample(start, 0, key == last ? v1::EASING_LINEAR : track.easing(key));
    } else if (key > first && times[key] > end + kKeyTolerance && Divides(track.easing(key - 1))) {
      if (end > start) copier.Sample(end, Shift(end, start, rate), track.easing(key - 1));
    } else {
      copier.Copy(key, Shift(times[key], start, rate));
    }
  }
  return copier.Finish(rate);
}

absl::StatusOr<TrackPtr> ResampleTrack(const Track& track, const Clip& clip, FrameRate rate, int64_t last_frame) {
  const bool steps = track.keys().easings == std::vector{v1::EASING_STEP};
  KeyCopier copier(track);
  for (int64_t frame = 0; frame <= last_frame; ++frame) {
    const double time =
        frame == last_frame && rate.Seconds(frame) > clip.length + kKeyTolerance ? clip.length : rate.Seconds(frame);
    if (clip.tracks_start_at_first_key && time < track.times().front() - kKeyTolerance && frame < last_frame) continue;
    copier.Sample(time, time, steps ? v1::EASING_STEP : v1::EASING_LINEAR);
  }
  return copier.Finish(rate);
}

bool IsOnFrames(absl::Span<const double> times, FrameRate rate) {
  // Wide enough for times that a file rounded to float32 or to five decimals.
  constexpr double kTolerance = 2e-5;
  return std::all_of(times.begin(), times.end(),
                     [&](double time) { return std::abs(NearestFrameTime(time, rate) - time) <= kTolerance; });
}

// Whether the value is the same all the way from `key` to the next.
bool IsFlatAfter(const Track& track, size_t key) {
  if (track.value(key) != track.value(key + 1)) return false;
  const size_t width = track.width();
  for (size_t at = key * width; track.easing(key) == v1::EASING_CUBIC && at < (key + 1) * width; ++at) {
    if (track.keys().out_tangents[at] != 0 || track.keys().in_tangents[at + width] != 0) return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<Clip> Trim(const Clip& clip, double start, double end) {
  if (!(start <= end && std::abs(start) <= kMaxSeconds && std::abs(end) <= kMaxSeconds)) {
    return Invalid("a clip cannot run from ", start, " s to ", end, " s.");
  }
  Clip result = clip;
  const FrameRate rate = clip.frame_rate;
  result.length = Shift(end, start, rate);
  result.first_frame += std::llround(start * rate.PerSecond());
  if (start != 0) result.timecode = MoveTimecode(clip.timecode, rate, result.first_frame - clip.first_frame, rate);
  KEYREEL_RETURN_IF_ERROR(
      ChangeTracks(result, [&](const TrackPtr& track) { return TrimTrack(*track, start, end, rate); }));
  const auto outside = [&](double time) { return time < start - kKeyTolerance || time > end + kKeyTolerance; };
  std::erase_if(result.events, [&](const Event& event) { return outside(event.time); });
  std::erase_if(result.keyframes, [&](const v1::KeyframeRecord& keyframe) { return outside(keyframe.time()); });
  for (Event& event : result.events) event.time = Shift(event.time, start, rate);
  for (v1::KeyframeRecord& keyframe : result.keyframes) keyframe.set_time(Shift(keyframe.time(), start, rate));
  return result;
}

absl::StatusOr<Clip> Resample(const Clip& clip, FrameRate rate) {
  const auto last_frame = static_cast<int64_t>(std::ceil((clip.length - kKeyTolerance) * rate.PerSecond()));
  KEYREEL_RETURN_IF_ERROR(CheckCount(last_frame + 1, kMaxKeysPerTrack, "frames at that rate"));
  uint64_t bytes = 0;
  for (const Track* track : AllTracks(clip))
    bytes += track->size() > 1 ? (last_frame + 1) * track->width() * sizeof(float) : 0;
  KEYREEL_RETURN_IF_ERROR(CheckSize(bytes, kMaxClipBytes, "at that rate, the clip"));
  Clip result = clip;
  result.frame_rate = rate;
  result.first_frame = std::llround(clip.frame_rate.Seconds(clip.first_frame) * rate.PerSecond());
  if (rate != clip.frame_rate) result.timecode = MoveTimecode(clip.timecode, clip.frame_rate, 0, rate);
  KEYREEL_RETURN_IF_ERROR(ChangeTracks(result, [&](const TrackPtr& track) -> absl::StatusOr<TrackPtr> {
    return track->size() == 1 ? track : ResampleTrack(*track, clip, rate, last_frame);
  }));
  return result;
}

FrameRate DetectRate(absl::Span<const double> times, FrameRate own) {
  if (IsOnFrames(times, own)) return own;
  for (const uint32_t whole : {24, 25, 30, 48, 50, 60, 90, 96, 100, 120, 240}) {
    if (IsOnFrames(times, {whole, 1})) return {whole, 1};
  }
  return own;
}

FrameRate DetectRate(const Clip& clip) {
  std::vector<double> times;
  for (const Track* track : AllTracks(clip)) {
    for (size_t key = 0; key < track->size(); ++key) times.push_back(track->times()[key]);
  }
  return DetectRate(times, clip.frame_rate);
}

double FirstKeyTime(const Clip& clip) {
  double first = HUGE_VAL;
  for (const Track* track : AllTracks(clip)) first = std::min(first, track->times().front());
  return first == HUGE_VAL ? 0 : first;
}

std::vector<Event> FollowRange(const Clip& previous, const Clip& clip) {
  const double start = clip.frame_rate.Seconds(clip.first_frame) - previous.frame_rate.Seconds(previous.first_frame);
  std::vector<Event> events;
  for (Event event : previous.events) {
    if (event.time < start - kKeyTolerance || event.time > start + clip.length + kKeyTolerance) continue;
    event.time = Shift(event.time, start, clip.frame_rate);
    events.push_back(std::move(event));
  }
  return events;
}

absl::StatusOr<TrackPtr> RemoveRedundantKeys(const Track& track) {
  KeyCopier copier(track);
  size_t kept = 0;
  copier.Copy(0, track.times().front());
  for (size_t key = 1; key < track.size(); ++key) {
    const bool is_last = key + 1 == track.size();
    // The span from the last key that was kept would end with the next key's tangent.
    const bool keeps_shape = is_last || track.easing(kept) != v1::EASING_CUBIC || track.easing(key) == v1::EASING_CUBIC;
    if (IsFlatAfter(track, key - 1) && (is_last || IsFlatAfter(track, key)) && keeps_shape) continue;
    copier.Copy(kept = key, track.times()[key]);
  }
  return copier.Finish(track.times().rate());
}

}  // namespace keyreel
