#pragma once

#include <deque>

#include "core/model/payload.h"
#include "core/platform/bytes.h"
#include "keyreel/v1/upkeep_service.pb.h"
#include "server/library/visit.h"

namespace keyreel {

// Stores an archive's records, and validates the result. Its blobs must have been verified, and have these `shapes`.
absl::StatusOr<v1::UnarchiveProjectResponse> ImportArchive(const Visit& visit, const v1::UnarchiveHeader& header,
                                                           const ByteSource& archive, const std::deque<Shape>& shapes);

}  // namespace keyreel
