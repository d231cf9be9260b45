#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/platform/file.h"
#include "server/store/bucket_address.h"
#include "server/store/database.h"
#include "server/store/postgres_database.h"

namespace keyreel {

class Packs;

struct StorePlace {
  // It has the SQLite database, unless there is a URL for PostgreSQL. Then it is only for scratch files, and may be
  // empty.
  std::filesystem::path directory;
  PostgresOptions postgres;
  // Without a URL, blobs are in the database.
  BucketOptions bucket;
  // A blob of up to this size stays in its row anyway. Constant tracks do, which many clips share.
  uint64_t largest_unpacked = 128;

  // For messages. It has no secret.
  std::string name() const { return postgres.url.empty() ? directory.string() : "the database"; }
};

// A database, and perhaps a bucket for its blobs. Errors in opening one name the place.
class Store {
 public:
  // Creates it if need be. One in SQLite keeps other servers out while it is open.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const StorePlace& place);
  // For reading only, perhaps beside a running server.
  static absl::StatusOr<std::unique_ptr<Store>> Inspect(const StorePlace& place);
  // The same, but it refuses one that is being served. It keeps servers out of SQLite while it is open.
  static absl::StatusOr<std::unique_ptr<Store>> InspectStopped(const StorePlace& place);
  // As Inspect, for a backup of the one at `place`.
  static absl::StatusOr<std::unique_ptr<Store>> InspectFile(const std::filesystem::path& path, const StorePlace& place);
  // Makes an empty store with the identity of `original`, or opens one that was made so. Until FinishCopy, nothing else
  // opens it.
  static absl::StatusOr<std::unique_ptr<Store>> OpenCopy(const StorePlace& place, const Store& original);
  ~Store();

  // Makes a directory that a store may be in, and keeps servers out of it.
  static absl::StatusOr<std::unique_ptr<FileLock>> Claim(const std::filesystem::path& directory);
  static std::filesystem::path DatabaseIn(const std::filesystem::path& directory);

  absl::Status FinishCopy();
  // Only while nothing else uses the store.
  absl::Status RenewIdentity();

  Database& database() const { return *database_; }
  // A way to the same database that never queues behind calls. Null unless other servers may write to it.
  Database* lookout() const { return lookout_.get(); }
  // Null if blobs stay in the database.
  Packs* packs() const { return packs_.get(); }
  // For a blob that is in one.
  absl::StatusOr<Packs*> RequirePacks() const;
  bool BelongsInPack(uint64_t size) const { return packs_ && size > largest_unpacked_; }
  uint64_t largest_unpacked() const { return largest_unpacked_; }

  // For scratch files.
  const std::filesystem::path& directory() const { return directory_; }
  // Random and public, in hex: tells this store's IDs from another's.
  const std::string& identity() const { return identity_; }
  // Random and never sent: keys temporary IDs.
  const std::string& secret() const { return secret_; }

 private:
  explicit Store(const StorePlace& place);

  static absl::StatusOr<std::unique_ptr<Store>> OpenForWriting(const StorePlace& place, const Store* original);
  absl::Status OpenDatabase(const StorePlace& place);
  absl::Status LoadIdentity(Transaction& transaction, const Store* original);
  absl::Status OpenPacks(const BucketOptions& bucket, Database::Access access);
  // For one whose database is open for reading.
  absl::Status Load(const std::string& name, const BucketOptions& bucket);

  std::filesystem::path directory_;
  uint64_t largest_unpacked_;
  std::unique_ptr<FileLock> lock_;
  std::unique_ptr<Database> database_;
  std::unique_ptr<Database> lookout_;
  std::unique_ptr<Packs> packs_;
  std::string identity_;
  std::string secret_;
};

}  // namespace keyreel
