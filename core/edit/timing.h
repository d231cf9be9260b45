// What an import needs to know of when a valid clip's keys are.
#pragma once

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// The clip's own rate if every key is on one of its frames; else the lowest usual rate for which that holds; else its
// own.
FrameRate DetectRate(const Clip& clip);
FrameRate DetectRate(absl::Span<const double> times, FrameRate own);

// The time of its first key, or 0 if it has none.
double FirstKeyTime(const Clip& clip);

// The events of `previous` for `clip`, which another range of the same take gave: each on the frame that it was on, if
// that is still within the clip.
std::vector<Event> FollowRange(const Clip& previous, const Clip& clip);

// Whether the value is the same all the way from `key` to the next.
bool IsFlatAfter(const Track& track, size_t key);

// Without the keys that only repeat the value before and after them.
absl::StatusOr<TrackPtr> RemoveRedundantKeys(const Track& track);

}  // namespace keyreel
