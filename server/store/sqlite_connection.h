#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/store/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace keyreel {

// One connection and its prepared statements, for one thread at a time.
class SqliteConnection : public Transaction {
 public:
  // An empty path gives a temporary database of its own.
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::filesystem::path& path, bool writable);
  SqliteConnection(const SqliteConnection&) = delete;
  SqliteConnection& operator=(const SqliteConnection&) = delete;
  ~SqliteConnection() override;

  Dialect dialect() const override { return Dialect::kSqlite; }
  absl::StatusOr<Rows> Query(absl::string_view sql, Parameters parameters) override;
  absl::StatusOr<std::vector<Rows>> QueryEach(absl::string_view sql, const ParameterSets& sets) override;

  // Runs any number of statements.
  absl::Status RunScript(const char* sql);

  absl::Status Transact(Database::Access access, absl::FunctionRef<absl::Status(Transaction&)> work);

 private:
  SqliteConnection() = default;
  absl::Status Error(int code) const;

  sqlite3* handle_ = nullptr;
  absl::flat_hash_map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace keyreel
