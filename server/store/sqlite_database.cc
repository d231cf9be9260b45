#include "server/store/sqlite_database.h"

#include <mutex>
#include <vector>

#include "core/platform/status.h"
#include "server/store/database_copy.h"
#include "server/store/migrations.h"
#include "server/store/sqlite_connection.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

// "KYRL".
constexpr int64_t kApplicationId = 0x4B59524C;
constexpr size_t kIdleReaders = 32;

// With anything less than FULL, a commit in WAL mode can be lost with the power.
constexpr const char* kWriterSettings =
    "PRAGMA page_size = 4096; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
    "PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216; PRAGMA secure_delete = OFF;";

class SqliteDatabase : public Database {
 public:
  SqliteDatabase(fs::path path, std::unique_ptr<SqliteConnection> writer)
      : path_(std::move(path)), writer_(std::move(writer)) {}

  absl::Status Run(Access access, absl::FunctionRef<absl::Status(Transaction&)> work) override {
    if (access != Access::kRead) {
      const std::lock_guard lock(writer_mutex_);
      return writer_->Transact(access, work);
    }
    KEYREEL_ASSIGN_OR_RETURN(std::unique_ptr<SqliteConnection> reader, TakeReader());
    absl::Status status = reader->Transact(access, work);
    const std::lock_guard lock(readers_mutex_);
    if (readers_.size() < kIdleReaders) readers_.push_back(std::move(reader));
    return status;
  }

  absl::StatusOr<std::vector<std::string>> FindDamage() override {
    return Get(Access::kRead, [](Transaction& transaction) {
      return FirstTexts(transaction.Query(R"(
        SELECT integrity_check FROM pragma_integrity_check(20) WHERE integrity_check <> 'ok' UNION ALL
        SELECT 'a row of ' || "table" || ' refers to a missing row of ' || parent FROM pragma_foreign_key_check)",
                                          {}));
    });
  }

 private:
  absl::StatusOr<std::unique_ptr<SqliteConnection>> TakeReader() {
    if (const std::lock_guard lock(readers_mutex_); !readers_.empty()) {
      std::unique_ptr<SqliteConnection> reader = std::move(readers_.back());
      readers_.pop_back();
      return reader;
    }
    return SqliteConnection::Open(path_, false);
  }

  fs::path path_;
  // Every write and checkpoint goes through one connection: before 3.51.3, SQLite can corrupt a database when two
  // connections do those at once. It is closed last, which folds the log into the database.
  std::mutex writer_mutex_;
  std::unique_ptr<SqliteConnection> writer_;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<SqliteConnection>> readers_;
};

// Gives 0 for a new database.
absl::StatusOr<size_t> FormatVersion(SqliteConnection& connection, size_t newest) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows, connection.Query(R"(
    SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
    FROM pragma_application_id, pragma_user_version)",
                                                             {}));
  const Row& header = rows.front();
  if (header.Integer(0) != kApplicationId && (header.Integer(0) != 0 || header.Integer(2) != 0)) {
    return absl::FailedPreconditionError("it is another program's database. Choose another directory.");
  }
  const auto version = header.Integer<size_t>(1);
  KEYREEL_RETURN_IF_ERROR(RefuseNewerFormat(version, newest));
  return version;
}

absl::Status VerifyStructure(const fs::path& path) {
  KEYREEL_ASSIGN_OR_RETURN(const auto connection, SqliteConnection::Open(path, false));
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, connection->Query("PRAGMA integrity_check(1)", {}));
  const std::string fault = rows.front().Take(0);
  if (fault == "ok") return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("the copy is damaged (", fault, "). Check the store with the older release."));
}

absl::Status BackUp(SqliteConnection& connection, const fs::path& path, size_t version) {
  const fs::path backup = absl::StrCat(path.string(), ".format-", version, ".backup");
  return About("it was not upgraded, as it could not first be backed up to " + backup.filename().string(),
               CopyDatabase(connection, backup, VerifyStructure));
}

absl::Status Migrate(SqliteConnection& connection, size_t version, absl::Span<const char* const> migrations) {
  if (version == migrations.size()) return absl::OkStatus();
  return connection.Transact(Database::Access::kWrite, [&](Transaction& /*transaction*/) {
    for (const char* script : migrations.subspan(version)) KEYREEL_RETURN_IF_ERROR(connection.RunScript(script));
    return connection.RunScript(
        absl::StrCat("PRAGMA application_id = ", kApplicationId, "; PRAGMA user_version = ", migrations.size())
            .c_str());
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteDatabase(const fs::path& path,
                                                             absl::Span<const char* const> migrations) {
  KEYREEL_ASSIGN_OR_RETURN(auto writer, SqliteConnection::Open(path, true));
  KEYREEL_ASSIGN_OR_RETURN(const size_t version, FormatVersion(*writer, migrations.size()));
  KEYREEL_RETURN_IF_ERROR(writer->RunScript(kWriterSettings));
  if (version != 0 && version < migrations.size()) KEYREEL_RETURN_IF_ERROR(BackUp(*writer, path, version));
  KEYREEL_RETURN_IF_ERROR(Migrate(*writer, version, migrations));
  return std::make_unique<SqliteDatabase>(path, std::move(writer));
}

absl::StatusOr<std::unique_ptr<Database>> InspectSqliteDatabase(const fs::path& path,
                                                                absl::Span<const char* const> migrations) {
  KEYREEL_ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open(path, false));
  KEYREEL_ASSIGN_OR_RETURN(const size_t version, FormatVersion(*connection, migrations.size()));
  if (version == 0) return absl::DataLossError("it is empty. Restore it from a backup.");
  KEYREEL_RETURN_IF_ERROR(RefuseOlderFormat(version, migrations.size()));
  return std::make_unique<SqliteDatabase>(path, std::move(connection));
}

}  // namespace keyreel
