#include <memory>
#include <string>

#include "client/cli/uploader.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::Status Report(Console& console, const absl::StatusOr<v1::Receipt>& receipt, bool dry_run) {
  KEYREEL_RETURN_IF_ERROR(receipt.status());
  Uploader uploader(console, "", dry_run);
  uploader.Record(*receipt);
  return uploader.Finish();
}

class ForkCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("fork", "Make a variant of an asset that can be merged back",
                {"keyreel fork hero/walk hero/limp", "keyreel fork hero/walk@3 knight/walk -m \"For the armour\""});
    flags.Text("ID", "", id_, "An asset, or a version of one", Flags::kRequired);
    flags.Text("NAME", "", name_, "The variant's name", Flags::kRequired);
    flags.Text("-m,--message", "TEXT", message_, "Why");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    return Report(console, client.Fork(id_, name_, ToUtf8(message_)), false);
  }

 private:
  std::string id_;
  std::string name_;
  std::string message_;
};

class MergeCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("merge", "Add to an asset what a fork or another version changed",
                {"keyreel merge hero/limp", "keyreel merge hero/limp --ours LeftLeg --theirs all",
                 "keyreel merge hero/run@5 --into hero/sprint --base hero/run@4"});
    flags.Text("ID", "", id_, "The asset or version that has the changes", Flags::kRequired);
    flags.Text("--into", "ID", options_.into, "The asset that gets them; by default, the one that ID was forked from");
    flags.Text("--base", "ID", options_.base, "The version to measure them from; by default, where the two last met");
    DefineChoiceFlags(flags, "ID", options_.ours, options_.theirs);
    flags.Text("-m,--message", "TEXT", options_.message, "What changed, for the history");
    flags.Switch("--dry-run", options_.dry_run, "Say whether it would change anything or conflict, and store nothing");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    options_.message = ToUtf8(options_.message);
    return Report(console, client.Merge(id_, options_), options_.dry_run);
  }

 private:
  std::string id_;
  MergeOptions options_;
};

}  // namespace

std::unique_ptr<Command> NewForkCommand() { return std::make_unique<ForkCommand>(); }
std::unique_ptr<Command> NewMergeCommand() { return std::make_unique<MergeCommand>(); }

}  // namespace keyreel
