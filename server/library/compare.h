// What changed between versions, and who changed it.
#pragma once

#include "keyreel/v1/compare_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

absl::StatusOr<v1::DiffResponse> DiffIds(const Visit& visit, const v1::DiffRequest& request);

absl::StatusOr<v1::BlameResponse> BlameAsset(const Visit& visit, const v1::BlameRequest& request);

}  // namespace keyreel
