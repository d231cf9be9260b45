// The files that a sync makes of assets' names.
#pragma once

#include <map>
#include <string>

#include "absl/strings/string_view.h"

namespace keyreel {

// Gives paths that are the same on Linux, macOS and Windows, and that differ there wherever the names do.
class FileNames {
 public:
  // `name` is the rest of a valid asset name, and `format` an extension without its dot. A folder is spelt as it was in
  // the first name that had it, since a disk may ignore case.
  std::string PathOf(absl::string_view name, absl::string_view format);

 private:
  // Their paths, by the NameKey of their names.
  std::map<std::string, std::string> folders_;
};

// Whether it stays inside the folder that it is relative to, on any system, and is not hidden.
bool IsShippedPath(absl::string_view path);

// Whether a sync writes files with this extension, which has no dot.
bool IsSyncFormat(absl::string_view format);

}  // namespace keyreel
