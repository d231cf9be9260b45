// Tracks in the forms that glTF plays: step, linear or cubic throughout, within the clip, with unit rotations.
#pragma once

#include <array>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/track.h"
#include "keyreel/model/transform.h"

namespace keyreel::gltf {

inline constexpr std::array<v1::Channel, 3> kChannels = {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION,
                                                         v1::CHANNEL_SCALE};

// Laid out like a key.
std::vector<float> PartOf(const Transform& transform, v1::Channel channel);

// Close enough for the Khronos validator.
bool IsUnit(absl::Span<const float> numbers);

// Gives the same motion from 0 to `length` seconds, which is `track` itself if glTF plays that as it is.
// Sets `baked` if a curved span had to become straight pieces, and otherwise leaves it alone.
absl::StatusOr<TrackPtr> MakePlayable(const TrackPtr& track, double length, bool& baked);

// The same motion, with keys at 0 and at `length`. `track` is playable.
absl::StatusOr<TrackPtr> PadToLength(const TrackPtr& track, double length);

// A track that has `value` from time 0 until the first key of `track`, which is later.
absl::StatusOr<TrackPtr> HoldUntilFirstKey(const Track& track, absl::Span<const float> value);

// The same curves, playable, with one list of times and one easing.
absl::StatusOr<std::vector<TrackPtr>> ShareTimes(std::vector<TrackPtr> curves, double length, bool& baked);

}  // namespace keyreel::gltf
