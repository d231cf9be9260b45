// Where a command puts the asset that it made or changed.
#pragma once

#include <string>

#include "client/cli/command.h"
#include "client/workflow/source.h"

namespace keyreel {

// -o FILE, --name NAME, --message and --dry-run.
struct ResultFlags {
  std::string output;
  std::string name;
  std::string message;
  bool dry_run = false;

  void Define(Flags& flags);

  // Gives the usage error that SaveResult would for this SOURCE, so that it can be given before any work is done.
  // An empty `source` stands for a result that cannot replace its source, and so needs -o or --name.
  absl::Status Check(const std::string& source) const;
};

struct SaveOptions {
  // The ID of the stored skeleton to put it on. The default is the one that it is on, or another that fits.
  std::string skeleton;
  // For the history, if the user gave no --message.
  std::string summary;
};

// Writes `result` to -o FILE, or stores it under --name, or else as the next version of `source`, which is a conflict
// if `source` is no longer the newest. It is stored whole: what it lacks is not inherited. Prints as upload does.
absl::Status SaveResult(Console& console, const ResultFlags& flags, const LoadedBundle& source, Bundle result,
                        const SaveOptions& options = {});

}  // namespace keyreel
