// Where what a composed asset plays is not continuous: at the cuts between segments, and at stepped keys.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Whether a valid clip's joints or curves jump from one value to another.
bool HasSteps(const Clip& clip);

// Increasing times from 0 to `length`, with one on either side of each jump in a valid, complete composite or in that
// slot of a montage. Linear keys at them keep the jumps. Any other composition gives just the two ends.
absl::StatusOr<std::vector<double>> TimesAroundJumps(const Bundle& bundle, const std::string& slot, double length);

}  // namespace keyreel
