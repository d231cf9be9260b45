// Deleting, restoring and purging.
#pragma once

#include "keyreel/v1/upkeep_service.pb.h"
#include "server/library/visit.h"

namespace keyreel {

absl::StatusOr<v1::DeleteResponse> DeleteAssets(const Visit& visit, const v1::DeleteRequest& request);
absl::StatusOr<v1::ListTrashResponse> ListTrash(const Visit& visit, const v1::ListTrashRequest& request);
absl::StatusOr<v1::RestoreResponse> RestoreAssets(const Visit& visit, const v1::RestoreRequest& request);
absl::StatusOr<v1::PurgeResponse> PurgeAssets(const Visit& visit, const v1::PurgeRequest& request);

}  // namespace keyreel
