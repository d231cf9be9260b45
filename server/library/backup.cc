#include "server/library/backup.h"

#include <system_error>

#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "server/store/database_copy.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

bool IsThere(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

bool StartsAsDatabase(const fs::path& file) {
  constexpr absl::string_view kMagic = "SQLite format 3";
  // One that cannot be read gets SQLite's error.
  const auto in = InputFile::Open(file);
  return !in.ok() || (*in)->Read(0, kMagic.size()).value_or("") == kMagic;
}

absl::Status Verify(Store& copy, Damage damage, absl::string_view way_out, CheckReport& report) {
  report = CheckStore(copy);
  KEYREEL_RETURN_IF_ERROR(report.outage);
  if (report.faults.empty() || damage == Damage::kAllow) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the copy was not kept, as it has ", Counted(report.faults.size(), "fault"),
                                          ". ", way_out,
                                          ", or keep it with --allow-damage. The first is: ", report.faults.front()));
}

}  // namespace

absl::StatusOr<CheckReport> BackUpStore(const StorePlace& place, const fs::path& file, Damage damage) {
  if (!place.postgres.url.empty()) return Invalid("this backs up only SQLite. For PostgreSQL, use pg_dump.");
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Inspect(place));
  if (!file.has_filename() || IsThere(file)) {
    return absl::AlreadyExistsError(absl::StrCat(
        file.string(), ": it is a folder or exists already, and a backup replaces nothing. Name a new file."));
  }
  KEYREEL_ASSIGN_OR_RETURN(const auto source, SqliteConnection::Open(Store::DatabaseIn(place.directory), false));
  CheckReport report;
  const auto verify = [&](const fs::path& path) {
    KEYREEL_ASSIGN_OR_RETURN(const auto copy, Store::InspectFile(path, place));
    return Verify(*copy, damage, "Run keyreel-server check on the store", report);
  };
  KEYREEL_RETURN_IF_ERROR(About(file.string(), CopyDatabase(*source, file, verify)));
  return report;
}

absl::StatusOr<CheckReport> RestoreStore(const fs::path& file, const StorePlace& place, Damage damage) {
  if (!place.postgres.url.empty()) {
    return Invalid("this restores only SQLite. For PostgreSQL, use pg_restore and then keyreel-server renew.");
  }
  const fs::path& directory = place.directory;
  if (std::error_code error; !fs::is_regular_file(file, error) || fs::is_empty(file, error)) {
    return absl::NotFoundError(absl::StrCat(file.string(), ": it is missing or empty, or is no file. Name a backup."));
  }
  if (!StartsAsDatabase(file)) {
    return Invalid(file.string(),
                   ": it is not from keyreel-server backup. If it is an archive, use keyreel unarchive.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const auto lock, Store::Claim(directory));
  const fs::path database = Store::DatabaseIn(directory);
  // SQLite would apply a stray log to the new database.
  if (IsThere(database) || IsThere(database.string() + "-wal")) {
    return absl::AlreadyExistsError(
        absl::StrCat(directory.string(),
                     ": it holds a store, which a restore never replaces. Move it away, or name a new directory."));
  }
  KEYREEL_ASSIGN_OR_RETURN(const auto source, About(file.string(), SqliteConnection::Open(file, false)));
  CheckReport report;
  const auto renew = [&](const fs::path& path) {
    KEYREEL_ASSIGN_OR_RETURN(const auto copy, Store::Open({.directory = path.parent_path(), .bucket = place.bucket}));
    KEYREEL_RETURN_IF_ERROR(copy->RenewIdentity());
    return Verify(*copy, damage, "Restore another backup", report);
  };
  KEYREEL_RETURN_IF_ERROR(About(file.string(), CopyDatabase(*source, database, renew)));
  return report;
}

}  // namespace keyreel
