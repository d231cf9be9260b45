#pragma once

#include <string>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/upload_names.h"
#include "client/workflow/source.h"

namespace keyreel {

// The flags that upload and reimport share.
struct UploadFlags {
  std::string message;
  bool dry_run = false;
  bool keep_source = false;
  bool exact = false;
  std::vector<std::string> ours;
  std::vector<std::string> theirs;

  void Define(Flags& flags);
};

// --ours and --theirs. `incoming` is what the command calls our side.
void DefineChoiceFlags(Flags& flags, const std::string& incoming, std::vector<std::string>& ours,
                       std::vector<std::string>& theirs);

// Uploads the clips of one run, and reports them together.
class Uploader {
 public:
  Uploader(Console& console, const UploadFlags& flags) : console_(console), flags_(flags) {}

  // Uploads the source's only clip as `name`, or several as NAME/CLIP, going on past one that fails.
  // `options` need only say what to do about the version that is replaced.
  absl::Status Upload(const Source& source, const v1::ImportOptions& import, const std::string& name,
                      UploadOptions options);

  // Uploads one bundle as it is. Errors name `label`.
  absl::Status UploadBundle(const std::string& label, const Bundle& bundle, const std::string& name,
                            UploadOptions options);

  // Tells what a write did beyond what was asked, and keeps its receipt for Finish.
  void Record(v1::Receipt receipt);

  // Gives the names, with a suffix and a warning for any that this run has used.
  std::vector<std::string> ClaimNames(const std::vector<std::string>& wanted);

  // Reports a failure and lets the run go on, unless the next upload would fail in the same way: that is returned.
  absl::Status Survive(const std::string& file, const absl::Status& status);

  const std::vector<v1::Receipt>& receipts() const { return receipts_; }

  // Prints what was uploaded, and gives the status of the whole run.
  absl::Status Finish(absl::Status status) const;

 private:
  absl::Status UploadImported(const std::string& label, Bundle bundle, const std::string& name, UploadOptions options);
  void ShareUnmadeSkeleton(const Skeleton& skeleton, v1::Receipt& receipt);

  Console& console_;
  const UploadFlags& flags_;
  NamePool names_;
  std::vector<v1::Receipt> receipts_;
  std::vector<Json> failures_;
  bool only_conflicts_ = true;
  NamePool unmade_names_;
  std::vector<std::pair<std::string, Skeleton>> unmade_skeletons_;
};

}  // namespace keyreel
