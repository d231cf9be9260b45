#include "server/store/sqlite_connection.h"

#include <cerrno>

#include <sqlite3.h>

#include "absl/cleanup/cleanup.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr int kBusyMilliseconds = 10000;

int Bind(sqlite3_stmt* statement, int position, const Parameter& parameter) {
  if (const auto* number = std::get_if<int64_t>(&parameter.value))
    return sqlite3_bind_int64(statement, position, *number);
  if (const auto* number = std::get_if<double>(&parameter.value))
    return sqlite3_bind_double(statement, position, *number);
  if (const auto* text = std::get_if<absl::string_view>(&parameter.value)) {
    return sqlite3_bind_text64(statement, position, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  const absl::string_view bytes = std::get<Bytes>(parameter.value).data;
  // A null pointer would bind NULL.
  return sqlite3_bind_blob64(statement, position, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_STATIC);
}

Row ReadRow(sqlite3_stmt* statement) {
  std::vector<Row::Column> columns(sqlite3_column_count(statement));
  int index = 0;
  for (Row::Column& column : columns) {
    const int type = sqlite3_column_type(statement, index);
    if (type == SQLITE_INTEGER) {
      column.integer = sqlite3_column_int64(statement, index);
    } else if (type == SQLITE_FLOAT) {
      column.real = sqlite3_column_double(statement, index);
    } else if (const void* bytes = sqlite3_column_blob(statement, index)) {
      column.text.assign(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, index));
    }
    ++index;
  }
  return Row(std::move(columns));
}

// SQLite knows only ENOSPC as a full disk, and after a failed commit only the log's file knows the cause.
bool IsOverQuota(sqlite3* handle) {
  int cause = 0;
  sqlite3_file* log = nullptr;
  sqlite3_file_control(handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log));
  if (log != nullptr && log->pMethods != nullptr) log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &cause);
  if (cause == 0) cause = sqlite3_system_errno(handle);
  return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(const std::filesystem::path& path,
                                                                         bool writable) {
  std::unique_ptr<SqliteConnection> connection(new SqliteConnection);
  const int flags =
      SQLITE_OPEN_NOMUTEX | (writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY);
  // SQLite would read a relative path that starts with "file:" as a URI.
  std::error_code ignored;
  const std::string name = path.empty() ? "" : absolute(path, ignored).string();
  const int code = sqlite3_open_v2(name.c_str(), &connection->handle_, flags, nullptr);
  if (code != SQLITE_OK) return connection->Error(code);
  sqlite3_busy_timeout(connection->handle_, kBusyMilliseconds);
  return connection;
}

SqliteConnection::~SqliteConnection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(handle_);
}

absl::Status SqliteConnection::Error(int code) const {
  const std::string cause = sqlite3_errmsg(handle_);
  if (code == SQLITE_FULL || (code == SQLITE_IOERR && IsOverQuota(handle_))) return DiskFull();
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
    return absl::DataLossError(absl::StrCat("the store is damaged (", cause, "). Restore it from a backup."));
  }
  if (code == SQLITE_BUSY) return absl::UnavailableError("another program is writing to the store. Stop it.");
  return absl::InternalError(absl::StrCat("the store failed (", cause, "). Check the server's disk and permissions."));
}

absl::StatusOr<Rows> SqliteConnection::Query(absl::string_view sql, Parameters parameters) {
  sqlite3_stmt*& statement = statements_[sql];
  int code = statement != nullptr ? SQLITE_OK
                                  : sqlite3_prepare_v3(handle_, sql.data(), static_cast<int>(sql.size()),
                                                       SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
  if (code != SQLITE_OK) return Error(code);
  const absl::Cleanup reset = [statement] {
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
  };
  int position = 0;
  for (const Parameter& parameter : parameters) {
    code = Bind(statement, ++position, parameter);
    if (code != SQLITE_OK) return Error(code);
  }
  Rows rows;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) rows.push_back(ReadRow(statement));
  if (code != SQLITE_DONE) return Error(code);
  return rows;
}

absl::StatusOr<std::vector<Rows>> SqliteConnection::QueryEach(absl::string_view sql, const ParameterSets& sets) {
  std::vector<Rows> results;
  results.reserve(sets.size());
  for (const std::vector<Parameter>& parameters : sets) {
    KEYREEL_ASSIGN_OR_RETURN(results.emplace_back(), Query(sql, parameters));
  }
  return results;
}

absl::Status SqliteConnection::RunScript(const char* sql) {
  const int code = sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : Error(code);
}

absl::Status SqliteConnection::Transact(Database::Access access, absl::FunctionRef<absl::Status(Transaction&)> work) {
  // SQLite has already rolled back after some errors.
  const absl::Cleanup roll_back = [this] {
    if (sqlite3_get_autocommit(handle_) == 0) Run("ROLLBACK", {}).IgnoreError();
  };
  KEYREEL_RETURN_IF_ERROR(Run(access == Database::Access::kRead ? "BEGIN" : "BEGIN IMMEDIATE", {}));
  KEYREEL_RETURN_IF_ERROR(work(*this));
  return access == Database::Access::kWrite ? Run("COMMIT", {}) : absl::OkStatus();
}

}  // namespace keyreel
