#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/library/resolve.h"
#include "server/store/store.h"

namespace keyreel {

struct CheckReport {
  uint64_t assets = 0;
  uint64_t versions = 0;
  uint64_t blobs = 0;
  // Empty if the store is whole.
  std::vector<std::string> faults;
  // Why it could not go on, which is no damage. It is the last of the faults too.
  absl::Status outage;
};

// Verifies the database's structure, every blob's bytes and digest, and that every version can be fetched. Each
// version that needs a damaged blob, through what it uses too, is a fault of its own.
CheckReport CheckStore(Store& store);

// That its manifest is valid and has its digest, and that each blob is what its place there needs.
absl::Status VerifyResolved(const Resolved& resolved);

}  // namespace keyreel
