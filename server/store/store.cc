#include "server/store/store.h"

#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/store/migrations.h"
#include "server/store/sqlite_database.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDatabaseName = "keyreel.db";
constexpr size_t kIdentityBytes = 16;

absl::StatusOr<std::unique_ptr<FileLock>> Lock(const fs::path& directory) {
  auto lock = FileLock::TryAcquire(directory / "lock");
  if (!absl::IsAlreadyExists(lock.status())) return lock;
  const absl::string_view holder = lock.status().message();
  return absl::FailedPreconditionError(absl::StrCat(directory.string(), ": another keyreel-server",
                                                    holder.empty() ? "" : absl::StrCat(" (", holder, ")"),
                                                    " is using it. Stop that one, or choose another directory."));
}

}  // namespace

fs::path Store::DatabaseIn(const fs::path& directory) { return directory / kDatabaseName; }

absl::StatusOr<std::unique_ptr<FileLock>> Store::Claim(const fs::path& directory) {
  if (directory.empty()) return Invalid("the data directory has no name.");
  KEYREEL_RETURN_IF_ERROR(CreatePrivateDirectories(directory));
  if (IsOnNetworkFileSystem(directory)) {
    return absl::FailedPreconditionError(absl::StrCat(
        directory.string(), ": it is on a network file system, where SQLite is not safe. Choose a local disk."));
  }
  return Lock(directory);
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const fs::path& directory) {
  std::unique_ptr<Store> store(new Store(directory));
  KEYREEL_ASSIGN_OR_RETURN(store->lock_, Claim(directory));
  const fs::path path = DatabaseIn(directory);
  KEYREEL_ASSIGN_OR_RETURN(store->database_, About(path.string(), OpenSqliteDatabase(path, SqliteMigrations())));
  KEYREEL_RETURN_IF_ERROR(About(path.string(), store->LoadIdentity(Database::Access::kWrite)));
  KEYREEL_RETURN_IF_ERROR(SyncDirectory(directory));
  return store;
}

absl::StatusOr<std::unique_ptr<Store>> Store::Inspect(const fs::path& directory) {
  const fs::path path = DatabaseIn(directory);
  if (std::error_code error; !fs::exists(path, error)) {
    return absl::NotFoundError(absl::StrCat(directory.string(), ": it holds no ", kDatabaseName, ". Check the path."));
  }
  return InspectFile(path);
}

absl::StatusOr<std::unique_ptr<Store>> Store::InspectFile(const fs::path& path) {
  std::unique_ptr<Store> store(new Store(path.parent_path()));
  KEYREEL_ASSIGN_OR_RETURN(store->database_, About(path.string(), InspectSqliteDatabase(path, SqliteMigrations())));
  KEYREEL_RETURN_IF_ERROR(About(path.string(), store->LoadIdentity(Database::Access::kRead)));
  return store;
}

absl::Status Store::RenewIdentity() {
  KEYREEL_RETURN_IF_ERROR(database_->Run(Database::Access::kWrite, [](Transaction& transaction) {
    return transaction.Run("UPDATE store SET identity = ?1", {Bytes{RandomBytes(kIdentityBytes)}});
  }));
  return LoadIdentity(Database::Access::kRead);
}

absl::Status Store::LoadIdentity(Database::Access access) {
  return database_->Run(access, [&](Transaction& transaction) {
    if (access == Database::Access::kWrite) {
      KEYREEL_RETURN_IF_ERROR(
          transaction.Run("INSERT INTO store (identity, secret) SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM store)",
                          {Bytes{RandomBytes(kIdentityBytes)}, Bytes{RandomBytes(32)}}));
    }
    KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query("SELECT identity, secret FROM store", {}));
    if (rows.size() != 1) return absl::DataLossError("it has lost its identity. Restore it from a backup.");
    identity_ = Hex(rows[0].Take(0));
    secret_ = rows[0].Take(1);
    return absl::OkStatus();
  });
}

}  // namespace keyreel
