// The table of what has happened.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "keyreel/v1/journal_service.pb.h"
#include "server/store/catalog.h"

namespace keyreel {

struct JournalRow {
  // Rises in the order of the commits, as they are made one at a time.
  int64_t id = 0;
  absl::Time time;
  std::string user;
  v1::Action action = v1::ACTION_UNSPECIFIED;
  int64_t project = 0;
  Pin subject;
  std::string name;
  std::string detail;
};

absl::Status AddJournalRow(Transaction& transaction, const JournalRow& row);

absl::StatusOr<std::vector<JournalRow>> ListJournalRows(Transaction& transaction, int64_t after, int limit);

// 0 if there is none.
absl::StatusOr<int64_t> LastJournalId(Transaction& transaction);

}  // namespace keyreel
