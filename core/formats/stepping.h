// The setting interpolation=step, for programs that know only of each key's easing.
#pragma once

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// If the clip has that setting, makes every key of its tracks and layers a step. A track that needs no change is
// shared.
absl::StatusOr<Clip> WithSteppedKeys(Clip clip);

}  // namespace keyreel
