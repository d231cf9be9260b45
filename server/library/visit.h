#pragma once

#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "server/library/caller.h"
#include "server/store/notices.h"
#include "server/store/store.h"

namespace keyreel {

// What a transaction touched, for what is kept in memory.
struct Traces : Notice {
  // The projects that the caller needed a role in.
  absl::flat_hash_set<int64_t> projects;
  // Whether the caller is told of changes, which every server must then be able to show.
  bool tells_of_changes = false;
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
