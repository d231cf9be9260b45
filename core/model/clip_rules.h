// The rules that a clip keeps, in pieces that a manifest is checked with too.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// Such as: the rotation of joint "Hips".
std::string Describe(const TrackTarget& target);

absl::Status ValidateEvents(const std::vector<Event>& events);

// The error for a cooked clip that has tracks, curves or layers.
absl::Status CookedWithKeys();

// Everything but the tracks and curves.
absl::Status ValidateClipOutline(const Clip& clip, const JointIndex& joints);

absl::Status ValidateTarget(const TrackTarget& target, const JointIndex& joints);

}  // namespace keyreel
