// Variants of an asset, and bringing one asset's changes into another.
#pragma once

#include "keyreel/v1/compare_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

absl::StatusOr<v1::ForkResponse> ForkAsset(const Visit& visit, const v1::ForkRequest& request);

// With `request.dry_run`, the caller must undo the transaction.
absl::StatusOr<v1::MergeResponse> MergeAssets(const Visit& visit, const v1::MergeRequest& request);

}  // namespace keyreel
