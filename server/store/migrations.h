#pragma once

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace keyreel {

// The scripts in a folder of migrations/, in order. A store at format version N has run the first N.
absl::Span<const char* const> SqliteMigrations();
absl::Span<const char* const> PostgresMigrations();

inline absl::Status RefuseNewerFormat(size_t version, size_t newest) {
  if (version <= newest) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("it is from a newer release: its format version is ", version,
                                                    ", and this release reads up to ", newest,
                                                    ". Upgrade keyreel-server."));
}

inline absl::Status RefuseOlderFormat(size_t version, size_t newest) {
  if (version >= newest) return absl::OkStatus();
  return absl::FailedPreconditionError("it is from an older release. Start keyreel-server on it once to upgrade it.");
}

}  // namespace keyreel
