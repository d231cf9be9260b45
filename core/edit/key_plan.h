// One list of keys, without tangents, for tracks that each have their own.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "keyreel/model/track.h"

namespace keyreel {

struct PlannedTrack {
  const Track* track = nullptr;
  // Until its first key it has some other value than that key's.
  bool jumps_at_start = false;
};

struct PlannedKey {
  double time = 0;
  // Never EASING_CUBIC.
  v1::Easing easing = v1::EASING_LINEAR;
};

struct KeyPlan {
  // In time order.
  std::vector<PlannedKey> keys;
  // Some span has no exact form, and has a linear key on each frame instead.
  bool baked = false;
};

// Keys at the times of all of `tracks`, with the easings that reproduce them. With `from_zero`, the first is no later
// than time 0. Gives nothing, and allocates nothing large, if it would take more than `limit` keys.
std::optional<KeyPlan> PlanKeys(absl::Span<const PlannedTrack> tracks, bool from_zero, FrameRate rate, size_t limit);

}  // namespace keyreel
