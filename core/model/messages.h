// The model as protobuf messages, and back. What comes back from a message is valid on its own.
#pragma once

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/clip.pb.h"
#include "keyreel/v1/skeleton.pb.h"

namespace keyreel {

v1::Transform ToMessage(const Transform& transform);
// Not validated.
Transform FromMessage(const v1::Transform& message);

v1::Skeleton ToMessage(const Skeleton& skeleton);
absl::StatusOr<Skeleton> FromMessage(const v1::Skeleton& message);

v1::Keys ToMessage(const Track& track);
// `clip_rate` spaces keys that have neither times nor a rate.
absl::StatusOr<TrackPtr> FromMessage(const v1::Keys& message, int width, FrameRate clip_rate);

// The default if the message has none.
FrameRate FrameRateOf(const v1::Clip& message);

v1::Event ToMessage(const Event& event);
// Not validated.
std::vector<Event> FromMessages(const google::protobuf::RepeatedPtrField<v1::Event>& messages);

// Everything but the tracks and curves: a key layer has only its name and whether it is muted.
v1::Clip ToOutline(const Clip& clip);
// Ignores the tracks and curves, and is not validated. A length that is left out is 0.
Clip FromOutline(const v1::Clip& message);

}  // namespace keyreel
