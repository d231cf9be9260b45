#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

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

}  // namespace keyreel
