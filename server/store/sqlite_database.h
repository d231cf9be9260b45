#pragma once

#include <filesystem>
#include <memory>

#include "absl/types/span.h"
#include "server/store/database.h"

namespace keyreel {

// Opens the database, creating it or running the `migrations` that it lacks, all or none, after copying it to
// PATH.format-N.backup. Only one process may have it open for writing. Another program's database, or a newer
// release's, is refused and left as it is.
absl::StatusOr<std::unique_ptr<Database>> OpenSqliteDatabase(const std::filesystem::path& path,
                                                             absl::Span<const char* const> migrations);

// For reading only, perhaps beside a running server. It must have had exactly `migrations`.
absl::StatusOr<std::unique_ptr<Database>> InspectSqliteDatabase(const std::filesystem::path& path,
                                                                absl::Span<const char* const> migrations);

}  // namespace keyreel
