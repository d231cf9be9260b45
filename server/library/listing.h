// Pages of assets and of history.
#pragma once

#include "keyreel/v1/asset_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

absl::StatusOr<v1::ListAssetsResponse> ListAssetPage(const Visit& visit, const v1::ListAssetsRequest& request);
absl::StatusOr<v1::ListVersionsResponse> ListVersionPage(const Visit& visit, const v1::ListVersionsRequest& request);

}  // namespace keyreel
