#include "server/library/paging.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "core/model/id.h"
#include "core/platform/status.h"
#include "server/library/access.h"

namespace keyreel {

uint32_t PageSize(uint32_t asked, uint32_t usual) { return asked == 0 ? usual : std::min(asked, 1000U); }

absl::Status BadToken() { return Invalid("the page token is not one that this server gave. Start again without it."); }

absl::StatusOr<int64_t> RowInToken(const std::string& token, int64_t first) {
  if (!token.empty() && !absl::SimpleAtoi(token, &first)) return BadToken();
  return first;
}

absl::StatusOr<HeadFilter> FolderFilter(const Visit& visit, const std::string& folder, uint32_t size,
                                        const std::string& token) {
  HeadFilter filter{.limit = size + 1, .reader = visit.caller.reader()};
  if (!folder.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(filter.folder, NormalizeFolder(folder));
    KEYREEL_RETURN_IF_ERROR(RequireByName(visit, filter.folder, v1::ROLE_READER).status());
  }
  if (!token.empty() && !(absl::WebSafeBase64Unescape(token, &filter.from) && NormalizeName(filter.from).ok())) {
    return BadToken();
  }
  return filter;
}

std::string TokenForName(const std::string& name) { return absl::WebSafeBase64Escape(name); }

}  // namespace keyreel
