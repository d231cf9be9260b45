// Moving a clip to another skeleton. docs/reference/retargeting.md gives the method. Skeletons and clips must be valid.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// The target joint follows the source joint. With only one of the two, it just says where that skeleton has the part.
struct JointPair {
  // Such as "hips" or "left_upper_arm". Empty for anything else, such as a tail, or to have it guessed.
  std::string part;
  std::string source;
  std::string target;

  bool operator==(const JointPair&) const = default;
};

using JointMap = std::vector<JointPair>;

// Finds the parts of a humanoid by the usual names, and pairs other joints that have the same name. Every part but
// the fingers has an entry, even if neither skeleton seems to have it.
JointMap GuessJointMap(const Skeleton& source, const Skeleton& target);

// CSV with the columns part, source and target. No cell is a formula to a spreadsheet.
std::string FormatJointMap(const JointMap& map);
// Reads that, as spreadsheets save it. Gives INVALID_ARGUMENT, naming the line.
absl::StatusOr<JointMap> ParseJointMap(absl::string_view csv);

// The clip that moves `target` as `clip` moves `source`, whatever their rest poses, joint axes, facings and sizes.
// It has a key on every frame. What is not carried gets a line in `warnings`. Gives INVALID_ARGUMENT if the map does
// not fit or pairs nothing, and FAILED_PRECONDITION for a compressed clip or a placeholder skeleton.
absl::StatusOr<Clip> Retarget(const Clip& clip, const Skeleton& source, const Skeleton& target, const JointMap& map,
                              std::vector<std::string>* warnings = nullptr);

// Whether `target` declares retarget_modes and has all the joints of `source`, so that it needs no map.
bool RetargetsByModes(const Skeleton& source, const Skeleton& target);

// The clip whose keys are what Player shows of `clip` on `target`, by that skeleton's retarget_modes. Its root lock and
// additive stay settings. Gives FAILED_PRECONDITION as Retarget does, and if the joints do not fit.
absl::StatusOr<Clip> BakeRetargetModes(const Clip& clip, const Skeleton& source, const Skeleton& target,
                                       std::vector<std::string>* warnings = nullptr);

}  // namespace keyreel
