#pragma once

#include <optional>

#include "absl/status/status.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/mesh.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// What an ID stands for, and what a .keyreel file holds: everything that is needed to show it.
struct Bundle {
  Skeleton skeleton;
  // May be null.
  MeshPtr mesh;
  std::optional<Clip> clip;
};

// Validates each part, and that they fit together.
absl::Status Validate(const Bundle& bundle);

}  // namespace keyreel
