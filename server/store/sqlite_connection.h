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
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(const std::filesystem::path& path, bool writable);
  SqliteConnection(const SqliteConnection&) = delete;
  SqliteConnection& operator=(const SqliteConnection&) = delete;
  ~SqliteConnection() override;

  absl::StatusOr<Rows> Query(absl::string_view sql, std::initializer_list<Parameter> parameters) override;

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
