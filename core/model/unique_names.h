#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace keyreel {

// Hands out names that differ.
class UniqueNames {
 public:
  bool Reserve(const std::string& name) { return taken_.insert(name).second; }

  // `name`, or else "name (2)" and so on.
  std::string Take(const std::string& name) {
    std::string candidate = name;
    while (!Reserve(candidate)) candidate = absl::StrCat(name, " (", ++repeats_[name] + 1, ")");
    return candidate;
  }

 private:
  absl::flat_hash_set<std::string> taken_;
  absl::flat_hash_map<std::string, int> repeats_;
};

}  // namespace keyreel
