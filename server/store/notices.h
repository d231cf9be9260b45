// The table through which servers that share a database learn what the others have written. Only PostgreSQL has it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/store/database.h"

namespace keyreel {

// What one write has outdated in a server's memory.
struct Notice {
  // The assets whose replies may now differ, unless any may.
  std::vector<int64_t> assets;
  bool any_asset = false;
  // Whether users, roles or tokens changed, and whether the journal grew.
  bool access = false;
  bool journal = false;
  // One that has new content or, with `any_live_id`, perhaps all.
  std::string live_id;
  bool any_live_id = false;
};

// The last one that a server has read.
struct NoticePlace {
  int64_t id = 0;
  double nonce = 0;
};

// Does nothing if it outdates nothing.
absl::Status AddNotice(Transaction& transaction, const Notice& notice);

// Those after `place`, which it moves past them. If some may have been missed, it gives one that outdates everything.
absl::StatusOr<std::vector<Notice>> ReadNotices(Transaction& transaction, NoticePlace& place);

absl::Status ForgetOldNotices(Transaction& transaction);

}  // namespace keyreel
