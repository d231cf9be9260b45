#include "server/store/database_copy.h"

#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

// Not every release of SQLite syncs what VACUUM INTO writes, but a commit syncs the whole file.
absl::Status Sync(const fs::path& path) {
  KEYREEL_ASSIGN_OR_RETURN(const auto connection, SqliteConnection::Open(path, true));
  KEYREEL_ASSIGN_OR_RETURN(const Rows version, connection->Query("PRAGMA user_version", {}));
  return connection->RunScript(absl::StrCat("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA user_version = ",
                                            version.front().Integer(0))
                                   .c_str());
}

}  // namespace

absl::Status CopyDatabase(SqliteConnection& source, const fs::path& path,
                          absl::FunctionRef<absl::Status(const fs::path& copy)> prepare) {
  std::error_code error;
  const fs::path directory = fs::absolute(path, error).parent_path();
  const fs::path staging = directory / ("." + path.filename().string() + ".keyreel-partial");
  const fs::path copy = staging / path.filename();
  fs::remove_all(staging, error);
  KEYREEL_RETURN_IF_ERROR(CreatePrivateDirectories(staging));
  const absl::Cleanup tidy = [&] { fs::remove_all(staging, error); };
  KEYREEL_RETURN_IF_ERROR(source.Run("VACUUM INTO ?1", {copy.string()}));
  // A file system without permissions is still a place for a backup.
  fs::permissions(copy, fs::perms::owner_read | fs::perms::owner_write, error);
  KEYREEL_RETURN_IF_ERROR(Sync(copy));
  KEYREEL_RETURN_IF_ERROR(prepare(copy));
  if (fs::exists(copy.string() + "-wal", error)) {
    return absl::InternalError("the copy could not be completed. Check the disk, and that it has room.");
  }
  fs::rename(copy, path, error);
  if (error) return absl::FailedPreconditionError(absl::StrCat("it cannot be written (", error.message(), ")."));
  return SyncDirectory(directory);
}

}  // namespace keyreel
