// Where a command puts the assets that it made or changed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
  bool merge = false;
  std::vector<std::string> ours;
  std::vector<std::string> theirs;

  // With `folders`, for a command whose source may be one.
  void Define(Flags& flags, bool folders = false);
  // --merge, --ours and --theirs, for a command that can change an old version.
  void DefineMerge(Flags& flags);

  // Gives the usage error that SaveResult would for this SOURCE, so that it can be given before any work is done.
  // An empty `source` stands for a result that cannot replace its source, and so needs -o or --name.
  absl::Status Check(const std::string& source) const;
};

// Writes `result` to -o FILE, or stores it as PlanChange says. Prints as upload does.
absl::Status SaveResult(Console& console, const ResultFlags& flags, const LoadedBundle& source, Changed result);

struct FolderRules {
  // What every clip would fail with. The run gives it once, and does not start.
  absl::Status mistake;
  // Whether the composed assets but shots are changed too, each after those that it uses.
  bool composed = false;
};

// Makes the change to `source` or, if that is a folder, to each of its clips, and saves the results. The flags give the
// destination and the message.
absl::Status ChangeSource(Console& console, const ResultFlags& flags, const std::string& source,
                          const FolderChange& change, const FolderRules& rules = {});

}  // namespace keyreel
