// The mannequin's walk.
#pragma once

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel::mannequin {

// The ground that two steps cover, in metres.
inline constexpr float kStride = 1.24F;

// The mannequin, walking two steps on the spot in a loop. A Footstep event marks each heel's landing.
absl::StatusOr<Bundle> MakeWalk();

}  // namespace keyreel::mannequin
