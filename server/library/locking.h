// Locks. RequireWritable enforces them.
#pragma once

#include "keyreel/v1/review_service.pb.h"
#include "server/library/visit.h"

namespace keyreel {

absl::StatusOr<v1::AcquireLockResponse> AcquireLock(const Visit& visit, const v1::AcquireLockRequest& request);
absl::StatusOr<v1::ReleaseLockResponse> ReleaseLock(const Visit& visit, const v1::ReleaseLockRequest& request);
absl::StatusOr<v1::ListLocksResponse> ListLockPage(const Visit& visit, const v1::ListLocksRequest& request);

}  // namespace keyreel
