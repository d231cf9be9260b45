#pragma once

#include <memory>

#include "core/platform/status.h"
#include "server/store/sqlite_connection.h"

namespace keyreel {

// A set of any size, which moves from memory to a temporary file as it grows.
class SeenSet {
 public:
  static absl::StatusOr<SeenSet> Create() {
    KEYREEL_ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open({}, true));
    KEYREEL_RETURN_IF_ERROR(connection->RunScript("BEGIN; CREATE TABLE seen (item BLOB PRIMARY KEY) WITHOUT ROWID"));
    return SeenSet(std::move(connection));
  }

  // Returns whether it is new.
  absl::StatusOr<bool> Add(absl::string_view item) const {
    KEYREEL_ASSIGN_OR_RETURN(const Rows added,
                             connection_->Query("INSERT OR IGNORE INTO seen VALUES (?1) RETURNING 1", {Bytes{item}}));
    return !added.empty();
  }

 private:
  explicit SeenSet(std::unique_ptr<SqliteConnection> connection) : connection_(std::move(connection)) {}

  std::unique_ptr<SqliteConnection> connection_;
};

}  // namespace keyreel
