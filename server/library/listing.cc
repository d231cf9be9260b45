#include "server/library/listing.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/links.h"
#include "server/library/paging.h"
#include "server/store/uses.h"

namespace keyreel {
namespace {

auto Describer(const Visit& visit) {
  return [&visit](const VersionRow& row) { return InfoOf(visit, row); };
}

v1::Pin PinMessage(v1::VersionInfo other_end, Pin pinned, uint32_t newest) {
  v1::Pin pin;
  *pin.mutable_info() = std::move(other_end);
  pin.set_pinned(VersionId(pinned.asset, pinned.version));
  pin.set_newest_version(newest);
  return pin;
}

}  // namespace

absl::StatusOr<v1::DescribeResponse> DescribeAsset(const Visit& visit, const v1::DescribeRequest& request) {
  v1::DescribeResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_info(), DescribeId(visit, request.id()));
  return response;
}

absl::StatusOr<v1::ListAssetsResponse> ListAssetPage(const Visit& visit, const v1::ListAssetsRequest& request) {
  const uint32_t size = PageSize(request.page_size());
  KEYREEL_ASSIGN_OR_RETURN(HeadFilter filter, FolderFilter(visit, request.folder(), size, request.page_token()));
  filter.type = request.type();
  filter.developers = request.developers() || InDeveloperFolders(request.folder());
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<VersionRow> rows, ListHeads(visit.transaction, filter));
  v1::ListAssetsResponse response;
  if (const VersionRow* next = FillPage(rows, size, *response.mutable_assets(), Describer(visit))) {
    response.set_next_page_token(TokenForName(next->asset.name));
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
  if (const VersionRow* next = FillPage(rows, size, *response.mutable_versions(), Describer(visit))) {
    response.set_next_page_token(absl::StrCat(next->version));
  }
  return response;
}

absl::StatusOr<v1::ListUsesResponse> ListUsesOf(const Visit& visit, const v1::ListUsesRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow user, LookUpVersion(visit, request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, GetManifest(visit.transaction, user.pin()));
  v1::ListUsesResponse response;
  for (const Pin pin : PinsOf(user, manifest)) {
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow used, GetVersion(visit.transaction, pin));
    // Of what the caller may not read, they get only the pin, which is part of what they may.
    v1::VersionInfo bare;
    bare.set_id(VersionId(pin.asset, pin.version));
    *response.add_pins() = visit.caller.RoleIn(used.asset.project) >= v1::ROLE_READER
                               ? PinMessage(InfoOf(visit, used), pin, used.asset.head)
                               : PinMessage(bare, pin, 0);
  }
  return response;
}

absl::StatusOr<v1::ListDependentsResponse> ListDependentPage(const Visit& visit,
                                                             const v1::ListDependentsRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow used, LookUpVersion(visit, id));
  UseRow from;
  const std::pair<absl::string_view, absl::string_view> token = absl::StrSplit(request.page_token(), '.');
  if (!request.page_token().empty() &&
      !(absl::SimpleAtoi(token.first, &from.asset) && absl::SimpleAtoi(token.second, &from.used_version))) {
    return BadToken();
  }
  const uint32_t size = PageSize(request.page_size());
  const Pin wanted{used.asset.id, NamesVersion(id) ? used.version : 0};
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<UseRow> uses, ListDependents(visit.transaction, wanted, from, size + 1));
  v1::ListDependentsResponse response;
  size_t bytes = 0;
  for (const UseRow& use : uses) {
    if (&use == uses.data() + std::min<size_t>(size, uses.size()) || bytes > kPageBytes) {
      response.set_next_page_token(absl::StrCat(use.asset, ".", use.used_version));
      break;
    }
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow user, GetVersion(visit.transaction, {use.asset, 0}));
    if (visit.caller.RoleIn(user.asset.project) < v1::ROLE_READER) continue;
    *response.add_pins() = PinMessage(InfoOf(visit, user), {used.asset.id, use.used_version}, used.asset.head);
    bytes += response.pins().rbegin()->ByteSizeLong();
  }
  return response;
}

}  // namespace keyreel
