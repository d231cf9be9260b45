// Between a joint's local transform and its change from rest: local = rest * delta.
//
// Each channel maps on its own, and linearly, so interpolating before or after the mapping gives the same motion.
// Scales multiply along the joint's axes, without shear. A rest that is the identity changes no bits.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/track.h"
#include "keyreel/model/transform.h"

namespace keyreel {

inline constexpr std::array kChannels = {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION, v1::CHANNEL_SCALE};

// One channel of a transform, laid out as a key. Only a rotation uses the last number.
using KeyValue = std::array<float, kRotationWidth>;

KeyValue ChannelOf(const Transform& transform, v1::Channel channel);
void SetChannel(v1::Channel channel, absl::Span<const float> value, Transform& transform);
void AppendChannel(const Transform& transform, v1::Channel channel, std::vector<float>& values);

// The track of local values for keys that are deltas. Fails if a value is not valid or grows too large.
absl::StatusOr<TrackPtr> ApplyToRest(const Transform& rest, v1::Channel channel, Keys deltas);

// The delta that gives `local`, or nothing if there is none, as when the rest's scale is zero along a way that it
// moves.
std::optional<Transform> DeltaFromRest(const Transform& rest, const Transform& local);

}  // namespace keyreel
