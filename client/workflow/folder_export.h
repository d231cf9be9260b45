// A folder of the server as one character's file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/workflow/shipment.h"

namespace keyreel {

struct FolderExport {
  std::string folder;
  // Empty for the newest versions.
  std::string label;
  // As WriteCharacter takes it.
  std::string engine;
  std::filesystem::path path;
};

// Gives what went into the file. If any clip cannot, the error has a line for each such clip, and nothing is written.
absl::StatusOr<std::vector<ShippedVersion>> ExportFolder(Session& session, const FolderExport& wanted);

}  // namespace keyreel
