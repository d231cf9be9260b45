// The table of what each asset's newest version pins.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "server/store/catalog.h"

namespace keyreel {

struct UseRow {
  int64_t asset = 0;
  uint32_t used_version = 0;
};

absl::Status SetUses(Transaction& transaction, int64_t asset, absl::Span<const Pin> used);

// Up to `limit` uses of a version, or with version 0 of any, in order and starting at `from`.
absl::StatusOr<std::vector<UseRow>> ListDependents(Transaction& transaction, Pin used, UseRow from, int64_t limit);

}  // namespace keyreel
