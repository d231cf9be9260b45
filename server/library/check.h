#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/store/store.h"

namespace keyreel {

struct CheckReport {
  uint64_t assets = 0;
  uint64_t versions = 0;
  uint64_t blobs = 0;
  // Empty if the store is whole.
  std::vector<std::string> faults;
};

// Verifies the database's structure, every blob's bytes and digest, and that every version can be fetched.
CheckReport CheckStore(Store& store);

}  // namespace keyreel
