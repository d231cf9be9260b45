#include "core/edit/timing.h"

#include <algorithm>
#include <cmath>

#include "core/edit/cut.h"
#include "core/edit/loose_keys.h"

namespace keyreel {
namespace {

std::vector<const Track*> AllTracks(const Clip& clip) {
  std::vector<const Track*> tracks;
  tracks.reserve(clip.tracks.size() + clip.curves.size());
  for (const auto& [target, track] : clip.tracks) tracks.push_back(track.get());
  for (const auto& [name, curve] : clip.curves) tracks.push_back(curve.get());
  return tracks;
}

double NearestFrameTime(double seconds, FrameRate rate) {
  return rate.Seconds(std::llround(seconds * rate.PerSecond()));
}

bool IsOnFrames(absl::Span<const double> times, FrameRate rate) {
  // Wide enough for times that a file rounded to float32 or to five decimals.
  constexpr double kTolerance = 2e-5;
  return std::all_of(times.begin(), times.end(),
                     [&](double time) { return std::abs(NearestFrameTime(time, rate) - time) <= kTolerance; });
}

}  // namespace

bool IsFlatAfter(const Track& track, size_t key) {
  if (track.value(key) != track.value(key + 1)) return false;
  const size_t width = track.width();
  for (size_t at = key * width; track.easing(key) == v1::EASING_CUBIC && at < (key + 1) * width; ++at) {
    if (track.keys().out_tangents[at] != 0 || track.keys().in_tangents[at + width] != 0) return false;
  }
  return true;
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
  return CutEvents(previous.events, start, start + clip.length, clip.frame_rate);
}

absl::StatusOr<TrackPtr> RemoveRedundantKeys(const Track& track) {
  const LooseKeys keys = Loosen(track);
  LooseKeys kept = {keys.front()};
  for (size_t key = 1; key < track.size(); ++key) {
    const bool is_last = key + 1 == track.size();
    // The span from the last key that was kept would end with the next key's tangent.
    const bool keeps_shape = is_last || kept.back().easing != v1::EASING_CUBIC || track.easing(key) == v1::EASING_CUBIC;
    if (IsFlatAfter(track, key - 1) && (is_last || IsFlatAfter(track, key)) && keeps_shape) continue;
    kept.push_back(keys[key]);
  }
  return Tighten(track.width(), kept, track.times().rate(), nullptr);
}

}  // namespace keyreel
