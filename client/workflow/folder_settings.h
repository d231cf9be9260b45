// Changing the import options that a folder remembers.
#pragma once

#include <string>
#include <vector>

#include "client/workflow/session.h"

namespace keyreel {

struct FolderSettingsChange {
  // Each replaces what the folder had for it.
  v1::ImportOptions options;
  // A joint map whose pairs join the option `rename`, or empty.
  std::string map;
  // Names of options, or "all". They go before `options` are set.
  std::vector<std::string> forgotten;
};

// Gives the project's settings as they are afterwards. With no change, it only reads them.
absl::StatusOr<v1::ProjectSettings> ChangeFolder(Session& session, const std::string& folder,
                                                 const FolderSettingsChange& change);

// OLD=NEW for each row of a joint map that has both a source and a target.
absl::StatusOr<std::vector<std::string>> ReadRenames(const std::string& path);

}  // namespace keyreel
