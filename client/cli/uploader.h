#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/bulk_run.h"
#include "client/workflow/bulk_store.h"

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
  UploadOptions AddTo(UploadOptions options) const;
};

// --ours and --theirs. `incoming` is what the command calls our side.
void DefineChoiceFlags(Flags& flags, const std::string& incoming, std::vector<std::string>& ours,
                       std::vector<std::string>& theirs);

// Stores the assets of one run, and reports them together.
class Uploader {
 public:
  Uploader(Console& console, const std::string& message, bool dry_run)
      : console_(console), dry_run_(dry_run), store_(message, dry_run), run_(console) {}

  // Stores what one source makes, going on past one of several that fails. The failure of an only one is returned.
  absl::Status Store(const std::string& source, Plan plan);

  // The same for each of `items`, which run().Expect has been told of, several at once. Any failure is only reported.
  void StoreAll(const std::vector<std::string>& items, std::optional<uint32_t> jobs,
                const std::function<Plan(size_t, Session&)>& plan);

  // Tells what a write did beyond what was asked, and keeps its receipt for Finish.
  void Record(v1::Receipt receipt);

  BulkStore& store() { return store_; }
  BulkRun& run() { return run_; }
  const std::vector<v1::Receipt>& receipts() const { return receipts_; }

  // Prints what was stored, with the fields of `more` if that is as JSON, and gives the status of the whole run.
  absl::Status Finish(absl::Status status = absl::OkStatus(), const Json& more = Json::object()) const;

 private:
  void Report(const std::string& item, const Stored& stored);

  Console& console_;
  const bool dry_run_;
  BulkStore store_;
  BulkRun run_;
  std::vector<v1::Receipt> receipts_;
};

}  // namespace keyreel
