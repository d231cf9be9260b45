// Cutting a clip from a take, and making it again from a new solve. docs/reference/libraries.md has the rules.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/edit/merge.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Those frames of a valid take, in its own numbering and both included. One that it lacks is an error.
absl::StatusOr<Clip> CutFromTake(const Clip& take, const Skeleton& skeleton, int64_t first_frame, int64_t last_frame);

// Whether two valid clips have the same joints, length and curves, and move alike but for rounding.
absl::StatusOr<bool> SameMotion(const Bundle& a, const Bundle& b);

// What a cut becomes when its recipe gives `fresh`, having given `base` before. It keeps the events, settings and
// attributes of `current`, and whatever keys and layers of it differ from `base`. Where `fresh` changed those keys too,
// it gives ABORTED unless `choices` settle that: ours is `fresh`, and theirs `current`. Each has a valid clip.
absl::StatusOr<Bundle> Recut(const Bundle& current, const Bundle& base, Bundle fresh, const MergeChoices& choices,
                             std::vector<std::string>& warnings);

}  // namespace keyreel
