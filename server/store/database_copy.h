#pragma once

#include <filesystem>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/store/sqlite_connection.h"

namespace keyreel {

// Copies one moment of a database, which others may be writing to, into a file that only its owner may read. `prepare`
// is given the copy, alone in a directory, to verify or change. The copy then replaces `path`, and is on disk when this
// returns. After a failure `path` is as it was.
absl::Status CopyDatabase(SqliteConnection& source, const std::filesystem::path& path,
                          absl::FunctionRef<absl::Status(const std::filesystem::path& copy)> prepare);

}  // namespace keyreel
