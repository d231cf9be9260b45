// Keeping a directory of files in step with a folder of the server. docs/reference/shipping.md gives the rules.
#pragma once

#include <functional>
#include <string>

#include "client/workflow/sync_plan.h"

namespace keyreel {

struct SyncChange {
  // added, updated, restored, removed or failed.
  std::string what;
  std::string file;
  // Of the version that the file has, had or was to have. It may be empty for a file that is removed.
  std::string id;
  // Why it failed. The file is then as it was.
  absl::Status failure;
};

struct SyncCounts {
  size_t unchanged = 0;
  // The files that were left as they were, after a failure that would have been theirs too.
  size_t untried = 0;
};

// Calls `changed` on this thread as it goes. An error is one that was not about a single file.
absl::StatusOr<SyncCounts> SyncFolder(Session& session, const SyncOptions& options,
                                      const std::function<void(const SyncChange&)>& changed);

}  // namespace keyreel
