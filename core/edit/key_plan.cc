#include "core/edit/key_plan.h"

#include <algorithm>
#include <cmath>

#include "core/edit/timing.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// One name for easings that play alike.
v1::Easing ShapeOf(v1::Easing easing) {
  switch (easing) {
    case v1::EASING_ROBLOX_LINEAR_IN:
    case v1::EASING_ROBLOX_LINEAR_OUT:
    case v1::EASING_ROBLOX_LINEAR_IN_OUT:
      return v1::EASING_LINEAR;
    case v1::EASING_ROBLOX_CONSTANT_OUT:
      return v1::EASING_STEP;
    case v1::EASING_ROBLOX_CUBIC_IN:
      return v1::EASING_ROBLOX_CUBIC_V2_OUT;
    case v1::EASING_ROBLOX_CUBIC_OUT:
      return v1::EASING_ROBLOX_CUBIC_V2_IN;
    case v1::EASING_ROBLOX_CUBIC_IN_OUT:
      return v1::EASING_ROBLOX_CUBIC_V2_IN_OUT;
    default:
      return easing;
  }
}

// The easing that a track needs from `start` to `end`, between which it has no key: nothing if it is still there, and
// EASING_CUBIC if no other will do.
std::optional<v1::Easing> EasingNeeded(const PlannedTrack& planned, double start, double end) {
  const Track& track = *planned.track;
  const size_t next = track.times().CountUpTo(start);
  if (next == track.size()) return std::nullopt;
  const bool ends_on_key = track.times()[next] == end;
  if (next == 0) return planned.jumps_at_start && ends_on_key ? std::optional(v1::EASING_STEP) : std::nullopt;
  if (IsFlatAfter(track, next - 1)) return std::nullopt;
  const bool starts_on_key = track.times()[next - 1] == start;
  const v1::Easing easing = track.easing(next - 1);
  switch (ShapeOf(easing)) {
    case v1::EASING_LINEAR:
      return easing;
    case v1::EASING_STEP:
      return ends_on_key ? std::optional(easing) : std::nullopt;
    case v1::EASING_ROBLOX_CONSTANT_IN:
      return starts_on_key ? std::optional(easing) : std::nullopt;
    default:
      return starts_on_key && ends_on_key ? easing : v1::EASING_CUBIC;
  }
}

// For a key after which nothing moves: the easing that was authored there, so that it survives.
v1::Easing AuthoredEasing(absl::Span<const PlannedTrack> tracks, double time) {
  for (const PlannedTrack& planned : tracks) {
    const Track& track = *planned.track;
    const size_t next = track.times().CountUpTo(time);
    if (next > 0 && track.times()[next - 1] == time && track.easing(next - 1) != v1::EASING_CUBIC) {
      return track.easing(next - 1);
    }
  }
  return v1::EASING_LINEAR;
}

// EASING_CUBIC if no one easing suits every track.
v1::Easing SharedEasing(absl::Span<const PlannedTrack> tracks, double start, double end) {
  std::optional<v1::Easing> shared;
  for (const PlannedTrack& planned : tracks) {
    const std::optional<v1::Easing> needed = EasingNeeded(planned, start, end);
    if (!shared) shared = needed;
    if (needed && ShapeOf(*needed) != ShapeOf(*shared)) return v1::EASING_CUBIC;
  }
  return shared ? *shared : AuthoredEasing(tracks, start);
}

std::vector<double> UnionOfTimes(absl::Span<const PlannedTrack> tracks, bool from_zero) {
  std::vector<double> times;
  for (const PlannedTrack& planned : tracks) {
    const auto merged = static_cast<ptrdiff_t>(times.size());
    for (size_t key = 0; key < planned.track->size(); ++key) times.push_back(planned.track->times()[key]);
    std::inplace_merge(times.begin(), times.begin() + merged, times.end());
    times.erase(std::unique(times.begin(), times.end()), times.end());
  }
  if (from_zero && !times.empty() && times.front() > kKeyTolerance) times.insert(times.begin(), 0);
  return times;
}

// Adds a key at `start`, and on each frame between it and `end`, unless that would make more than `limit`.
bool Bake(double start, double end, FrameRate rate, size_t limit, std::vector<PlannedKey>& keys) {
  const auto first = static_cast<int64_t>(std::floor((start + kKeyTolerance) * rate.PerSecond())) + 1;
  const auto past = static_cast<int64_t>(std::ceil((end - kKeyTolerance) * rate.PerSecond()));
  if (keys.size() + 1 + std::max<int64_t>(past - first, 0) > limit) return false;
  keys.push_back({start});
  for (int64_t frame = first; frame < past; ++frame) {
    // Far from zero, neighbouring frames of a very high rate round to one time.
    if (rate.Seconds(frame) > keys.back().time) keys.push_back({rate.Seconds(frame)});
  }
  return true;
}

}  // namespace

std::optional<KeyPlan> PlanKeys(absl::Span<const PlannedTrack> tracks, bool from_zero, FrameRate rate, size_t limit) {
  for (const PlannedTrack& planned : tracks) {
    if (planned.track->size() > limit) return std::nullopt;
  }
  const std::vector<double> times = UnionOfTimes(tracks, from_zero);
  KeyPlan plan;
  for (size_t key = 0; key < times.size(); ++key) {
    const double time = times[key];
    const bool last = key + 1 == times.size();
    const v1::Easing easing = last ? AuthoredEasing(tracks, time) : SharedEasing(tracks, time, times[key + 1]);
    if (easing == v1::EASING_CUBIC) {
      plan.baked = true;
      if (!Bake(time, times[key + 1], rate, limit, plan.keys)) return std::nullopt;
    } else {
      if (plan.keys.size() == limit) return std::nullopt;
      plan.keys.push_back({time, easing});
    }
  }
  return plan;
}

}  // namespace keyreel
