#include "server/library/listing.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Well within what a client receives by default, however long the messages in the history are.
constexpr size_t kPageBytes = size_t{2} << 20;

uint32_t PageSize(uint32_t asked) { return asked == 0 ? 100 : std::min(asked, 1000U); }

absl::Status BadToken() { return Invalid("the page token is not one that this server gave. Start again without it."); }

// Moves rows into `page` until it is full, and gives the first that did not fit, if any.
const VersionRow* FillPage(const Visit& visit, const std::vector<VersionRow>& rows, uint32_t size,
                           google::protobuf::RepeatedPtrField<v1::VersionInfo>& page) {
  size_t bytes = 0;
  for (const VersionRow& row : rows) {
    if (static_cast<uint32_t>(page.size()) == size || bytes > kPageBytes) return &row;
    bytes += (*page.Add() = InfoOf(visit, row)).ByteSizeLong();
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<v1::ListAssetsResponse> ListAssetPage(const Visit& visit, const v1::ListAssetsRequest& request) {
  const uint32_t size = PageSize(request.page_size());
  HeadFilter filter{.type = request.type(), .limit = size + 1};
  if (!request.folder().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(filter.folder, NormalizeFolder(request.folder()));
  }
  if (!request.page_token().empty() &&
      !(absl::WebSafeBase64Unescape(request.page_token(), &filter.from) && NormalizeName(filter.from).ok())) {
    return BadToken();
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<VersionRow> rows, ListHeads(visit.transaction, filter));
  v1::ListAssetsResponse response;
  if (const VersionRow* next = FillPage(visit, rows, size, *response.mutable_assets())) {
    response.set_next_page_token(absl::WebSafeBase64Escape(next->asset.name));
  }
  return response;
}

absl::StatusOr<v1::ListVersionsResponse> ListVersionPage(const Visit& visit, const v1::ListVersionsRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow newest, LookUpVersion(visit, request.id()));
  Pin from = newest.pin();
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &from.version)) return BadToken();
  const uint32_t size = PageSize(request.page_size());
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<VersionRow> rows, ListVersions(visit.transaction, from, size + 1));
  v1::ListVersionsResponse response;
  if (const VersionRow* next = FillPage(visit, rows, size, *response.mutable_versions())) {
    response.set_next_page_token(absl::StrCat(next->version));
  }
  return response;
}

}  // namespace keyreel
