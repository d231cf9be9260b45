// A joint map, checked against its two skeletons.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/edit/body.h"
#include "keyreel/edit/retarget.h"

namespace keyreel::humanoid {

struct Link {
  int part = kNone;
  int source = kNone;
  int target = kNone;
};

struct Links {
  // Each has both joints, and no two have the same target.
  std::vector<Link> pairs;
  Body source;
  Body target;
};

// Ignoring case and punctuation. kNone for an empty name.
absl::StatusOr<int> FindPart(absl::string_view name);

absl::StatusOr<Links> ResolveJointMap(const JointMap& map, const Skeleton& source, const Skeleton& target);

}  // namespace keyreel::humanoid
