// Giving joints other names, wherever those are used.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// New names by old ones. All apply at once, so two joints may swap. The names that result must differ.
using JointRenames = std::map<std::string, std::string>;

const std::string& NewName(const JointRenames& renames, const std::string& joint);

// With its sockets and settings.
Skeleton RenameJoints(const JointRenames& renames, Skeleton skeleton);
Clip RenameJoints(const JointRenames& renames, Clip clip);
// A null mesh stays null.
absl::StatusOr<MeshPtr> RenameJoints(const JointRenames& renames, const MeshPtr& mesh);

}  // namespace keyreel
