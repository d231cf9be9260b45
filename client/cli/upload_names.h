// The names that one run of upload gives to files and clips.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace keyreel {

// Gives out no name twice, ignoring case.
class NamePool {
 public:
  // Gives each name that is wanted, or NAME-2, NAME-3 and so on for one that is taken. No suffix takes a name that
  // another in the list wants.
  std::vector<std::string> Claim(const std::vector<std::string>& wanted);

 private:
  // Each name that is taken, and the last suffix that was tried on it.
  absl::flat_hash_map<std::string, int> taken_;
};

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
