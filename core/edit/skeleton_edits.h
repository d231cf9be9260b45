// The parts of a skeleton that clips do not pin: sockets and settings.
#pragma once

#include <string>
#include <vector>

#include "keyreel/model/skeleton.h"

namespace keyreel {

bool SameSocketsAndSettings(const Skeleton& a, const Skeleton& b);

v1::RetargetMode RetargetModeOf(const Skeleton& skeleton, const std::string& joint);
void SetRetargetMode(const std::string& joint, v1::RetargetMode mode, Skeleton& skeleton);

// `theirs`, with each socket and each entry of the settings that `ours` added, changed or removed since `base`. Where
// both changed one, ours wins, and `warnings` gets a line. The result is not validated.
Skeleton CarrySkeletonEdits(const Skeleton& base, const Skeleton& ours, Skeleton theirs,
                            std::vector<std::string>* warnings);

}  // namespace keyreel
