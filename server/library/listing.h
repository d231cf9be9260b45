// Lists of assets, of history and of what uses what.
#pragma once

#include "keyreel/v1/asset_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

absl::StatusOr<v1::DescribeResponse> DescribeAsset(const Visit& visit, const v1::DescribeRequest& request);
absl::StatusOr<v1::ListAssetsResponse> ListAssetPage(const Visit& visit, const v1::ListAssetsRequest& request);
absl::StatusOr<v1::ListVersionsResponse> ListVersionPage(const Visit& visit, const v1::ListVersionsRequest& request);
absl::StatusOr<v1::ListUsesResponse> ListUsesOf(const Visit& visit, const v1::ListUsesRequest& request);
absl::StatusOr<v1::ListDependentsResponse> ListDependentPage(const Visit& visit,
                                                             const v1::ListDependentsRequest& request);

}  // namespace keyreel
