// Cutting a valid clip, or one of its tracks, between keys.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/edit/loose_keys.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// The track's keys with one at each of `times`, which are in order, playing as it did. `holds` is as for InsertKey.
absl::StatusOr<LooseKeys> DivideAt(const Track& track, const std::vector<double>& times, bool holds, FrameRate rate);

// What a cut does to a span that is neither a line nor a step.
enum class CurvedSpans : uint8_t {
  // Only the part within the range is kept, by DivideAt.
  kDivide,
  // It keeps the keys that were authored, one of which is then outside the clip.
  kKeepWhole,
};

// The part from `start` to `end` seconds, beginning at time 0 and playing as it did. Frame numbers stay the source's,
// and the settings are left alone.
absl::StatusOr<Clip> Cut(const Clip& clip, double start, double end, CurvedSpans spans);

// Those in the range, timed from its start. A notify state keeps the part of it that is within.
std::vector<Event> CutEvents(const std::vector<Event>& events, double start, double end, FrameRate rate);

}  // namespace keyreel
