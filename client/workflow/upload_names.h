// The names that one run of upload gives to files and clips.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace keyreel {

struct FolderContents {
  struct File {
    std::filesystem::path path;
    // NAME/ and its path without the extension. Files that would share one each get a suffix that depends only on their
    // own path.
    std::string name;
  };

  // In path order. Hidden files and folders are left out.
  std::vector<File> files;
  // How many files of each extension have no reader.
  std::map<std::string, int> unread;
  std::vector<std::string> warnings;
  // Folders that could not be listed.
  std::vector<absl::Status> errors;
};

FolderContents ScanFolder(const std::filesystem::path& folder, const std::string& name);

}  // namespace keyreel
