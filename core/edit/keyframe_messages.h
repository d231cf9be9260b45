// Keyframes as protobuf messages, and back.
#pragma once

#include "absl/status/statusor.h"
#include "keyreel/edit/keyframes.h"
#include "keyreel/v1/keyframes.pb.h"

namespace keyreel {

// Refuses a tree of Poses that is nested more deeply than protobuf's parsers read.
absl::StatusOr<v1::Keyframe> ToMessage(const Keyframe& keyframe);

// Not validated.
Keyframe FromMessage(const v1::Keyframe& message);

}  // namespace keyreel
