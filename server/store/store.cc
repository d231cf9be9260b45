#include "server/store/store.h"

#include "absl/strings/escaping.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/store/migrations.h"
#include "server/store/outage.h"
#include "server/store/pack_rows.h"
#include "server/store/packs.h"
#include "server/store/sqlite_database.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using Access = Database::Access;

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

// At start-up, an outage is most likely a mistake in the settings.
absl::Status AtStartUp(absl::string_view thing, const absl::Status& status, absl::string_view way_out) {
  const std::optional<std::string> cause = CauseOfOutage(status);
  return About(thing, cause ? absl::UnavailableError(absl::StrCat(*cause, ". ", way_out)) : status);
}

absl::Status AboutDatabase(const StorePlace& place, const absl::Status& status) {
  if (place.postgres.url.empty()) return About(Store::DatabaseIn(place.directory).string(), status);
  return AtStartUp(place.name(), status, "Check its URL and password, and that PostgreSQL is running.");
}

absl::Status NeedsBucket() {
  return absl::FailedPreconditionError("this store keeps its blobs in a bucket. Give that with --blobs.");
}

}  // namespace

Store::Store(const StorePlace& place) : directory_(place.directory), largest_unpacked_(place.largest_unpacked) {
  if (std::error_code ignored; directory_.empty()) directory_ = fs::temp_directory_path(ignored);
}

Store::~Store() = default;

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

absl::Status Store::OpenDatabase(const StorePlace& place) {
  if (place.postgres.url.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(database_, OpenSqliteDatabase(DatabaseIn(directory_), SqliteMigrations()));
    return absl::OkStatus();
  }
  KEYREEL_ASSIGN_OR_RETURN(database_, OpenPostgresDatabase(place.postgres, PostgresMigrations()));
  // Its statements are short, so silence soon means that another connection should be tried.
  KEYREEL_ASSIGN_OR_RETURN(
      lookout_, InspectPostgresDatabase({place.postgres.url, 1, absl::Seconds(5), true}, PostgresMigrations()));
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Store>> Store::OpenForWriting(const StorePlace& place, const Store* original) {
  std::unique_ptr<Store> store(new Store(place));
  if (place.postgres.url.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(store->lock_, Claim(place.directory));
  } else if (!place.directory.empty()) {
    KEYREEL_RETURN_IF_ERROR(CreatePrivateDirectories(place.directory));
  }
  KEYREEL_RETURN_IF_ERROR(AboutDatabase(place, store->OpenDatabase(place)));
  const std::string identity =
      original != nullptr ? absl::HexStringToBytes(original->identity_) : RandomBytes(kIdentityBytes);
  const std::string secret = original != nullptr ? original->secret_ : RandomBytes(32);
  const auto identify = [&](Transaction& transaction) {
    KEYREEL_RETURN_IF_ERROR(transaction.Run(
        "INSERT INTO store (identity, secret, copying) SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM store)",
        {Bytes{identity}, Bytes{secret}, original != nullptr}));
    return store->LoadIdentity(transaction, original);
  };
  KEYREEL_RETURN_IF_ERROR(AboutDatabase(place, store->database_->Run(Access::kWrite, identify)));
  if (store->lock_) KEYREEL_RETURN_IF_ERROR(SyncDirectory(place.directory));
  KEYREEL_RETURN_IF_ERROR(store->OpenPacks(place.bucket, Access::kWrite));
  return store;
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const StorePlace& place) { return OpenForWriting(place, nullptr); }

absl::StatusOr<std::unique_ptr<Store>> Store::OpenCopy(const StorePlace& place, const Store& original) {
  return OpenForWriting(place, &original);
}

absl::StatusOr<std::unique_ptr<Store>> Store::Inspect(const StorePlace& place) {
  if (place.postgres.url.empty()) {
    const fs::path path = DatabaseIn(place.directory);
    if (std::error_code error; fs::exists(path, error)) return InspectFile(path, place);
    return absl::NotFoundError(absl::StrCat(place.name(), ": it holds no ", kDatabaseName, ". Check the path."));
  }
  std::unique_ptr<Store> store(new Store(place));
  auto database = InspectPostgresDatabase(place.postgres, PostgresMigrations());
  KEYREEL_RETURN_IF_ERROR(AboutDatabase(place, database.status()));
  store->database_ = *std::move(database);
  KEYREEL_RETURN_IF_ERROR(store->Load(place.name(), place.bucket));
  return store;
}

absl::StatusOr<std::unique_ptr<Store>> Store::InspectStopped(const StorePlace& place) {
  KEYREEL_ASSIGN_OR_RETURN(std::unique_ptr<Store> store, Inspect(place));
  KEYREEL_ASSIGN_OR_RETURN(bool served, place.postgres.url.empty() ? false : IsServed(*store->database_));
  if (place.postgres.url.empty()) {
    auto lock = FileLock::TryAcquire(place.directory / "lock");
    served = absl::IsAlreadyExists(lock.status());
    // No server could use a directory that cannot be written to.
    if (lock.ok()) store->lock_ = *std::move(lock);
  }
  if (!served) return store;
  return absl::FailedPreconditionError(place.name() + ": a server is using it. Stop every one first.");
}

absl::StatusOr<std::unique_ptr<Store>> Store::InspectFile(const fs::path& path, const StorePlace& place) {
  std::unique_ptr<Store> store(new Store(place));
  KEYREEL_ASSIGN_OR_RETURN(store->database_, About(path.string(), InspectSqliteDatabase(path, SqliteMigrations())));
  KEYREEL_RETURN_IF_ERROR(store->Load(path.string(), place.bucket));
  return store;
}

absl::Status Store::Load(const std::string& name, const BucketOptions& bucket) {
  const auto load = [&](Transaction& transaction) { return LoadIdentity(transaction, nullptr); };
  KEYREEL_RETURN_IF_ERROR(About(name, database_->Run(Access::kRead, load)));
  return OpenPacks(bucket, Access::kRead);
}

absl::Status Store::LoadIdentity(Transaction& transaction, const Store* original) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query("SELECT identity, secret, copying FROM store", {}));
  if (rows.size() != 1) return absl::DataLossError("it has lost its identity. Restore it from a backup.");
  identity_ = Hex(rows[0].Take(0));
  secret_ = rows[0].Take(1);
  const bool copying = rows[0].Integer<bool>(2);
  if (original != nullptr && (!copying || identity_ != original->identity_)) {
    return absl::AlreadyExistsError(
        identity_ == original->identity_
            ? "it holds a finished copy, which lacks any later change. For a new one, give an empty place."
            : "it holds another store, which a copy never replaces. Give an empty place.");
  }
  if (original != nullptr || !copying) return absl::OkStatus();
  return absl::FailedPreconditionError("it is an unfinished copy. Run the same keyreel-server copy again.");
}

absl::Status Store::OpenPacks(const BucketOptions& bucket, Access access) {
  if (bucket.url.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const bool packed, database_->Get(Access::kRead, HasPackedBlobs));
    return packed ? NeedsBucket() : absl::OkStatus();
  }
  auto packs = Packs::Open(bucket, *database_, secret_, access);
  if (packs.ok()) packs_.swap(*packs);
  // A URL that is malformed may hold a secret.
  return AtStartUp(absl::IsInvalidArgument(packs.status()) ? "the bucket" : bucket.url, packs.status(),
                   "Check the bucket, its endpoint and region, and the credentials.");
}

absl::StatusOr<Packs*> Store::RequirePacks() const {
  if (packs_) return packs_.get();
  return Outage("its bucket", "it was started without --blobs, and another server has that");
}

absl::Status Store::FinishCopy() {
  return database_->Run(Access::kWrite,
                        [](Transaction& transaction) { return transaction.Run("UPDATE store SET copying = 0", {}); });
}

absl::Status Store::RenewIdentity() {
  return database_->Run(Access::kWrite, [&](Transaction& transaction) {
    KEYREEL_RETURN_IF_ERROR(transaction.Run("UPDATE store SET identity = ?1", {Bytes{RandomBytes(kIdentityBytes)}}));
    return LoadIdentity(transaction, nullptr);
  });
}

}  // namespace keyreel
