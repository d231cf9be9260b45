#include "core/model/name_pool.h"

#include "absl/strings/str_cat.h"
#include "core/model/id.h"

namespace keyreel {

std::vector<std::string> NamePool::Claim(const std::vector<std::string>& wanted) {
  std::vector<std::string> names(wanted.size());
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (taken_.emplace(NameKey(wanted[index]), 1).second) names[index] = wanted[index];
  }
  for (size_t index = 0; index < wanted.size(); ++index) {
    while (names[index].empty()) {
      std::string candidate = absl::StrCat(wanted[index], "-", ++taken_[NameKey(wanted[index])]);
      if (taken_.emplace(NameKey(candidate), 1).second) names[index] = std::move(candidate);
    }
  }
  return names;
}

}  // namespace keyreel
