// The table of comments.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/store/catalog.h"

namespace keyreel {

struct CommentRow {
  int64_t id = 0;
  Pin subject;
  std::string author;
  absl::Time create_time;
  // Never negative.
  std::optional<double> seconds;
  std::string joint;
  std::string text;
};

// Oldest first, from the one with the ID `from`. Version 0 is every version.
absl::StatusOr<std::vector<CommentRow>> ListCommentRows(Transaction& transaction, Pin subject, int64_t from = 0,
                                                        int64_t limit = INT64_MAX);

// Sets its ID.
absl::Status AddCommentRow(Transaction& transaction, CommentRow& comment);

}  // namespace keyreel
