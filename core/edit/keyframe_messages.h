// Keyframes as protobuf messages, and back.
#pragma once

#include "absl/status/statusor.h"
#include "keyreel/edit/keyframes.h"
#include "keyreel/v1/keyframes.pb.h"

namespace keyreel {

// Protobuf's parsers read 100 levels, and the messages around and inside a Pose take some of those.
inline constexpr int kMaxPoseMessageDepth = 90;

// Refuses a tree of Poses that has more than kMaxPoseMessageDepth levels.
absl::StatusOr<v1::Keyframe> ToMessage(const Keyframe& keyframe);

// Not validated.
Keyframe FromMessage(const v1::Keyframe& message);

}  // namespace keyreel
