// The tables of labels and their moves.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/store/database.h"

namespace keyreel {

// One move of a label.
struct LabelRow {
  int64_t id = 0;
  int64_t asset = 0;
  std::string name;
  // Each is 0 for none.
  uint32_t version = 0;
  uint32_t previous_version = 0;
  std::string user;
  absl::Time time;
};

// These two give the last move of a label that is on a version. Names are matched and ordered ignoring case.
absl::StatusOr<std::optional<LabelRow>> FindLabel(Transaction& transaction, int64_t asset, absl::string_view name);
absl::StatusOr<std::vector<LabelRow>> ListLabelRows(Transaction& transaction, int64_t asset);

// From the move with the ID `from` back. An empty name is every label.
absl::StatusOr<std::vector<LabelRow>> ListLabelHistory(Transaction& transaction, int64_t asset,
                                                       absl::string_view name = "", int64_t from = INT64_MAX,
                                                       int64_t limit = INT64_MAX);

// Makes the move, and sets its ID. Making an asset's whole history, oldest first, copies its labels.
absl::Status MoveLabel(Transaction& transaction, LabelRow& move);

}  // namespace keyreel
