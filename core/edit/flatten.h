// A clip for a format that has no key layers.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// Bakes the layers that play and drops those that are muted, with a warning for each kind.
absl::StatusOr<Clip> FlattenLayers(const Clip& clip, const Skeleton& skeleton, std::vector<std::string>& warnings);

}  // namespace keyreel
