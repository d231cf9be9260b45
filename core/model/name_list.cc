#include "core/model/name_list.h"

#include "absl/strings/str_cat.h"
#include "core/model/text.h"

namespace keyreel {

std::string ListNames(const std::set<std::string>& names) {
  constexpr size_t kMaxBytes = 2000;
  std::string list;
  size_t left = names.size();
  for (const std::string& name : names) {
    if (list.size() > kMaxBytes) return absl::StrCat(list, " and ", left, " more");
    if (!list.empty()) list += left == 1 ? " and " : ", ";
    list += Quoted(name);
    --left;
  }
  return list;
}

}  // namespace keyreel
