#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/types/span.h"
#include "server/store/database.h"

namespace keyreel {

struct PostgresOptions {
  // postgresql://…, as libpq reads it. It may hold a password, so it is never shown.
  std::string url;
  uint32_t connections = 16;
  // How long a statement, or a write between two statements, may be silent.
  absl::Duration patience = absl::Minutes(1);
  // Whether IsServed is true while it is connected.
  bool serving = false;
};

// Runs the `migrations` that the first schema on the search path lacks, all or none, and once however many servers
// start together. A schema with another program's tables, or a newer release's, is refused and left as it is.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgresDatabase(const PostgresOptions& options,
                                                               absl::Span<const char* const> migrations);

// It must have had exactly `migrations`.
absl::StatusOr<std::unique_ptr<Database>> InspectPostgresDatabase(const PostgresOptions& options,
                                                                  absl::Span<const char* const> migrations);

absl::StatusOr<bool> IsServed(Database& postgres);

}  // namespace keyreel
