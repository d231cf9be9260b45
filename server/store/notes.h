// The table of tags and descriptions.
#pragma once

#include <cstdint>

#include "keyreel/v1/search_service.pb.h"
#include "server/store/database.h"

namespace keyreel {

// Empty if the asset has none.
absl::StatusOr<v1::Notes> GetNotes(Transaction& transaction, int64_t asset);

// No tag may be empty or hold a comma.
absl::Status PutNotes(Transaction& transaction, int64_t asset, const v1::Notes& notes);

}  // namespace keyreel
