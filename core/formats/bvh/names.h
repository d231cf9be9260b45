// Joints' names, between a file's and a skeleton's.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "core/formats/document.h"

namespace keyreel::bvh {

// The name of the joint that an End Site without one becomes.
std::string EndSiteName(absl::string_view parent);

// Gives each joint a name of its own, with a warning if one in the file changes. The first of a name keeps it.
// `end_sites` has an entry for each joint.
void MakeNamesUnique(Skeleton& skeleton, const std::vector<bool>& end_sites, Warnings& warnings);

// Replaces what would not be read back as part of the name.
std::string WritableName(absl::string_view name);

}  // namespace keyreel::bvh
