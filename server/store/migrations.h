#pragma once

#include "absl/types/span.h"

namespace keyreel {

// The scripts in migrations/sqlite, in order. A store at format version N has run the first N.
absl::Span<const char* const> SqliteMigrations();

}  // namespace keyreel
