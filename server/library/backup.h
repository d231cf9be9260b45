// Backups of a store in SQLite, each one file. Blobs that are in a bucket stay there.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "server/library/check.h"

namespace keyreel {

enum class Damage { kRefuse, kAllow };

// Each verifies its copy as CheckStore does, and gives what that counted. The result appears whole or not at all, is on
// disk when they return, and replaces nothing.

// A server may be using the store.
absl::StatusOr<CheckReport> BackUpStore(const StorePlace& place, const std::filesystem::path& file,
                                        Damage damage = Damage::kRefuse);

// The new store has a new identity, as it will hand out again the IDs that were made after the backup.
absl::StatusOr<CheckReport> RestoreStore(const std::filesystem::path& file, const StorePlace& place,
                                         Damage damage = Damage::kRefuse);

}  // namespace keyreel
