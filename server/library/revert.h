#pragma once

#include "keyreel/v1/asset_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

absl::StatusOr<v1::RevertResponse> RevertAsset(const Visit& visit, const v1::RevertRequest& request);

}  // namespace keyreel
