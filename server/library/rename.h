#pragma once

#include "keyreel/v1/asset_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

absl::StatusOr<v1::RenameResponse> RenameAssets(const Visit& visit, const v1::RenameRequest& request);

}  // namespace keyreel
