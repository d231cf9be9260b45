// A track taken apart, so that keys can be added, changed and removed.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/edit/rest_frame.h"
#include "keyreel/model/track.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {

// The time between the keys on either side of a jump: just enough for the sampler to tell them apart.
inline constexpr double kJump = 2.5 * kKeyTolerance;

struct LooseKey {
  double time = 0;
  KeyValue value{};
  v1::Easing easing = v1::EASING_LINEAR;
  KeyValue in_tangent{};
  KeyValue out_tangent{};

  bool operator==(const LooseKey&) const = default;
};

// In time order.
using LooseKeys = std::vector<LooseKey>;

LooseKeys Loosen(const Track& track);

// Gives `previous` itself, which may be null, if that has these keys.
absl::StatusOr<TrackPtr> Tighten(int width, const LooseKeys& keys, FrameRate likely_rate, const TrackPtr& previous);

KeyValue SampleValue(const Track& track, double seconds);

// The same, except that a key gives the bits that were authored, and that with `holds` it lasts until the next.
KeyValue KeyedValue(const Track& track, double seconds, bool holds);

// The index of the key at `seconds` in `keys`, which are the track's, after adding one if there is none. A line, a step
// or a cubic curve keeps its shape; any other easing then plays twice, on either side of the new key. `holds` says that
// the track plays as steps, whatever its easings.
size_t InsertKey(const Track& track, double seconds, bool holds, LooseKeys& keys);

// Undoes the rounding that would take a computed time off its frame.
double OnFrame(double seconds, FrameRate rate);

}  // namespace keyreel
