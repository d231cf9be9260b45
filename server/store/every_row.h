// Going through a whole table, a page at a time.
#pragma once

#include <vector>

#include "core/platform/status.h"
#include "server/store/database.h"

namespace keyreel {

// Calls `take(transaction, row)` for each row. `list(transaction, after)` gives the page that follows a row, and the
// first page for one that is blank. Each page has a read of its own, so that SQLite's log can still be folded in.
template <typename Entry, typename List, typename Take>
absl::Status ForEachRowInTransaction(Database& database, const List& list, const Take& take) {
  for (std::vector<Entry> page(1); !page.empty();) {
    KEYREEL_RETURN_IF_ERROR(database.Run(Database::Access::kRead, [&](Transaction& transaction) {
      KEYREEL_ASSIGN_OR_RETURN(page, list(transaction, page.back()));
      absl::Status status;
      for (auto row = page.cbegin(); status.ok() && row != page.cend(); ++row) status = take(transaction, *row);
      return status;
    }));
  }
  return absl::OkStatus();
}

// The same, but `take(row)` is called outside any transaction, so it may wait or write.
template <typename Entry, typename List, typename Take>
absl::Status ForEachRow(Database& database, const List& list, const Take& take) {
  for (std::vector<Entry> page(1); !page.empty();) {
    KEYREEL_ASSIGN_OR_RETURN(page, database.Get(Database::Access::kRead, [&](Transaction& transaction) {
      return list(transaction, page.back());
    }));
    for (const Entry& row : page) KEYREEL_RETURN_IF_ERROR(take(row));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
