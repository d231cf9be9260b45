// The rules that a clip keeps, in pieces that a manifest is checked with too.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// Such as: the rotation of joint "Hips".
std::string Describe(const TrackTarget& target);

// Everything but the tracks and curves.
absl::Status ValidateClipOutline(const Clip& clip, const JointIndex& joints);

absl::Status ValidateTarget(const TrackTarget& target, const JointIndex& joints);

}  // namespace keyreel
