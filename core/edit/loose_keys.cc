#include "core/edit/loose_keys.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// The point and slope of the Hermite curve itself: a rotation that was normalised would bend both halves.
void DivideCubic(const LooseKey& from, const LooseKey& to, LooseKey& key) {
  const double span = to.time - from.time;
  const double t = (key.time - from.time) / span;
  for (size_t part = 0; part < key.value.size(); ++part) {
    const double rise = double{to.value[part]} - from.value[part];
    const double out = from.out_tangent[part];
    const double in = to.in_tangent[part];
    key.value[part] = static_cast<float>(from.value[part] + rise * t * t * (3 - 2 * t) +
                                         span * t * (1 - t) * ((1 - t) * out - t * in));
    key.in_tangent[part] = key.out_tangent[part] =
        static_cast<float>(6 * t * (1 - t) * rise / span + (1 - t) * (1 - 3 * t) * out + t * (3 * t - 2) * in);
  }
}

}  // namespace

LooseKeys Loosen(const Track& track) {
  LooseKeys keys(track.size());
  const int width = track.width();
  for (size_t index = 0; index < keys.size(); ++index) {
    LooseKey& key = keys[index];
    key.time = track.times()[index];
    key.easing = track.easing(index);
    std::copy_n(track.value(index).begin(), width, key.value.begin());
    if (track.keys().in_tangents.empty()) continue;
    std::copy_n(&track.keys().in_tangents[index * width], width, key.in_tangent.begin());
    std::copy_n(&track.keys().out_tangents[index * width], width, key.out_tangent.begin());
  }
  return keys;
}

absl::StatusOr<TrackPtr> Tighten(int width, const LooseKeys& keys, FrameRate likely_rate, const TrackPtr& previous) {
  if (previous && previous->size() == keys.size() && Loosen(*previous) == keys) return previous;
  const bool cubic =
      std::any_of(keys.begin(), keys.end(), [](const LooseKey& key) { return key.easing == v1::EASING_CUBIC; });
  Keys flat;
  std::vector<double> times;
  const auto append = [width](const KeyValue& value, std::vector<float>& to) {
    to.insert(to.end(), value.begin(), value.begin() + width);
  };
  for (const LooseKey& key : keys) {
    times.push_back(key.time);
    flat.easings.push_back(key.easing);
    append(key.value, flat.values);
    if (!cubic) continue;
    append(key.in_tangent, flat.in_tangents);
    append(key.out_tangent, flat.out_tangents);
  }
  flat.times = KeyTimes::Listed(std::move(times), likely_rate);
  return Track::Create(width, std::move(flat));
}

KeyValue SampleValue(const Track& track, double seconds) {
  KeyValue value{};
  SampleTrack(track, seconds, absl::MakeSpan(value.data(), track.width()));
  return value;
}

KeyValue KeyedValue(const Track& track, double seconds, bool holds) {
  const size_t key = std::max<size_t>(track.times().CountUpTo(seconds + kKeyTolerance), 1) - 1;
  const bool between = key + 1 < track.size() && track.times()[key] < seconds - kKeyTolerance;
  if (between && !holds) return SampleValue(track, seconds);
  KeyValue value{};
  std::copy_n(track.value(key).begin(), track.width(), value.begin());
  return value;
}

size_t InsertKey(const Track& track, double seconds, bool holds, LooseKeys& keys) {
  const auto next = std::partition_point(keys.begin(), keys.end(),
                                         [&](const LooseKey& key) { return key.time < seconds - kKeyTolerance; });
  const size_t index = next - keys.begin();
  if (next != keys.end() && next->time <= seconds + kKeyTolerance) return index;
  LooseKey key{.time = seconds, .easing = keys[index == 0 ? 0 : index - 1].easing};
  if (index == 0) {
    key.value = next->value;
    next->in_tangent = {};
  } else if (next == keys.end()) {
    key.value = keys.back().value;
    keys.back().out_tangent = {};
  } else if (key.easing == v1::EASING_CUBIC && !holds) {
    DivideCubic(keys[index - 1], *next, key);
  } else {
    key.value = KeyedValue(track, seconds, holds);
  }
  keys.insert(next, key);
  return index;
}

double OnFrame(double seconds, FrameRate rate) {
  const double frame_time = rate.Seconds(std::llround(seconds * rate.PerSecond()));
  return std::abs(frame_time - seconds) < 1e-10 ? frame_time : seconds;
}

}  // namespace keyreel
