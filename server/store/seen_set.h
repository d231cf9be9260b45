#pragma once

#include "core/platform/status.h"
#include "server/store/database.h"

namespace keyreel {

// A set of any size, which moves from memory to a temporary file as it grows. A read transaction may have one, and it
// ends with that.
class SeenSet {
 public:
  static absl::StatusOr<SeenSet> Create(Transaction& transaction) {
    KEYREEL_RETURN_IF_ERROR(transaction.Run("CREATE TEMP TABLE seen (item BLOB PRIMARY KEY) WITHOUT ROWID", {}));
    return SeenSet(transaction);
  }

  // Returns whether it is new.
  absl::StatusOr<bool> Add(absl::string_view item) const {
    KEYREEL_ASSIGN_OR_RETURN(const Rows added,
                             transaction_.Query("INSERT OR IGNORE INTO seen VALUES (?1) RETURNING 1", {Bytes{item}}));
    return !added.empty();
  }

 private:
  explicit SeenSet(Transaction& transaction) : transaction_(transaction) {}

  Transaction& transaction_;
};

}  // namespace keyreel
