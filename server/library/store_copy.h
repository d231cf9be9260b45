#pragma once

#include <string>

#include "server/library/check.h"

namespace keyreel {

// Copies a store that no server is using to an empty place of any kind, with its identity, and verifies the result as
// CheckStore does. Until that has passed, no server opens the copy, and calling this again goes on from the blobs that
// are there. The original is only read. If it is written to meanwhile, the copy stays unfinished. `say` gets lines of
// progress.
absl::StatusOr<CheckReport> CopyStore(const StorePlace& from, const StorePlace& to,
                                      absl::FunctionRef<void(const std::string&)> say);

}  // namespace keyreel
