// Which of a file's joints are which of a skeleton's, by their names.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/edit/joint_renames.h"

namespace keyreel {

// The name, and then what is left as each leading namespace goes: "rig:body:Hips", "body:Hips", "Hips". A namespace
// ends with a colon or a bar, or is Mixamo's "mixamorig_". They point into `name`.
std::vector<absl::string_view> NamespaceLevels(absl::string_view name);

// The joints that have this name or, if none has, that have it once the fewest namespaces are dropped.
std::vector<int> FindJoints(const Skeleton& skeleton, absl::string_view name);

// Reads entries of the form FROM=TO.
absl::StatusOr<JointRenames> ParseRenames(const std::vector<std::string>& entries);

// Gives joints of `from` the names that they have in `to`. Equal names pair first; then those that are equal once
// leading namespaces go, a level at a time; then `saved`, which also settles what namespaces leave ambiguous, and whose
// own names may lack namespaces. Gives FAILED_PRECONDITION if a joint could be either of two.
absl::StatusOr<JointRenames> MatchJoints(const Skeleton& from, const Skeleton& to, const JointRenames& saved,
                                         std::vector<std::string>& warnings);

}  // namespace keyreel
