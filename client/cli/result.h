// Where a command puts the assets that it made or changed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/command.h"
#include "client/workflow/changes.h"

namespace keyreel {

// -o FILE, --name NAME, --message and --dry-run.
struct ResultFlags {
  std::string output;
  std::string name;
  std::string message;
  bool dry_run = false;
  std::optional<uint32_t> jobs;

  // With `folders`, for a command whose source may be one.
  void Define(Flags& flags, bool folders = false);

  // Gives the usage error that SaveResult would for this SOURCE, so that it can be given before any work is done.
  // An empty `source` stands for a result that cannot replace its source, and so needs -o or --name.
  absl::Status Check(const std::string& source) const;
};

// Writes `result` to -o FILE, or stores it as PlanChange says. Prints as upload does.
absl::Status SaveResult(Console& console, const ResultFlags& flags, const LoadedBundle& source, Changed result);

// Makes the change to `source` or, if that is a folder, to each of its clips, and saves the results. The flags give the
// destination and the message.
absl::Status ChangeSource(Console& console, const ResultFlags& flags, const std::string& source,
                          const FolderChange& change);

}  // namespace keyreel
