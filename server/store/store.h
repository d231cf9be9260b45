#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/platform/file.h"
#include "server/store/database.h"

namespace keyreel {

// A data directory.
class Store {
 public:
  // Creates it if need be, and keeps other servers out while it is open. Errors name the directory.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& directory);
  // For reading only, perhaps beside a running server.
  static absl::StatusOr<std::unique_ptr<Store>> Inspect(const std::filesystem::path& directory);
  // The same for a backup.
  static absl::StatusOr<std::unique_ptr<Store>> InspectFile(const std::filesystem::path& path);

  // Makes a directory that a store may be in, and keeps servers out of it.
  static absl::StatusOr<std::unique_ptr<FileLock>> Claim(const std::filesystem::path& directory);
  static std::filesystem::path DatabaseIn(const std::filesystem::path& directory);

  // Only while nothing else uses the store.
  absl::Status RenewIdentity();

  Database& database() { return *database_; }
  const std::filesystem::path& directory() const { return directory_; }
  // Random and public, in hex: tells this store's IDs from another's.
  const std::string& identity() const { return identity_; }
  // Random and never sent: keys temporary IDs.
  const std::string& secret() const { return secret_; }

 private:
  explicit Store(std::filesystem::path directory) : directory_(std::move(directory)) {}
  absl::Status LoadIdentity(Database::Access access);

  std::filesystem::path directory_;
  std::unique_ptr<FileLock> lock_;
  std::unique_ptr<Database> database_;
  std::string identity_;
  std::string secret_;
};

}  // namespace keyreel
