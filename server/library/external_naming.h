// The IDs that other systems give to versions.
#pragma once

#include "keyreel/v1/review_service.pb.h"
#include "server/library/visit.h"
#include "server/store/external_ids.h"

namespace keyreel {

absl::StatusOr<v1::SetExternalIdResponse> SetExternalId(const Visit& visit, const v1::SetExternalIdRequest& request);
absl::StatusOr<v1::ListExternalIdsResponse> ListExternalIdPage(const Visit& visit,
                                                               const v1::ListExternalIdsRequest& request);

// Validates the row, and stores it unless the version has that value already. Gives whether it changed anything; if
// not, `row` takes who recorded the value, and when.
absl::StatusOr<bool> StoreExternalId(Transaction& transaction, ExternalIdRow& row);

v1::ExternalId ExternalIdOf(const ExternalIdRow& row);

}  // namespace keyreel
