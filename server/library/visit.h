#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "server/library/caller.h"
#include "server/store/store.h"

namespace keyreel {

// What a transaction touched, for what is kept in memory.
struct Traces {
  // The projects that the caller needed a role in.
  absl::flat_hash_set<int64_t> projects;
  // The assets whose replies may now differ, unless any may.
  std::vector<int64_t> assets;
  bool any_asset = false;
  // Whether users, roles or tokens changed, and whether the journal grew.
  bool access = false;
  bool journal = false;
};

// One transaction, with what every rule needs beside it.
struct Visit {
  Transaction& transaction;
  const Store& store;
  absl::Time now;
  const Caller& caller;
  Traces& traces;
  // Empty if the server has no review page.
  absl::string_view review_url;
};

}  // namespace keyreel
