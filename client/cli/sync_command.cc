#include <map>
#include <string>

#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/workflow/folder_sync.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

class SyncCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("sync", "Keep a directory of files in step with a folder, and write a lock file",
                {"keyreel sync hero/moves game/anims --format glb --label approved",
                 "keyreel sync hero/moves cooked --format krc --platform mobile",
                 "keyreel sync hero/moves game/anims --locked"});
    flags.Text("FOLDER", "", options_.folder, "A project, or a folder in one", Flags::kRequired);
    flags.Text("DIR", "", directory_, "Where the files and keyreel.lock go", Flags::kRequired);
    flags.Text("--format", "glb|gltf|fbx|bvh|rbxm|rbxmx|keyreel|krc", options_.format, "What each file is");
    flags.Text("--label", "LABEL", options_.label, "Only the versions that have this label, in place of the newest");
    flags.Text("--platform", "NAME", options_.platform, "Cook each file for this platform");
    flags.Switch("--no-mesh", options_.no_mesh, "Leave the mesh out of each file");
    flags.Switch("--locked", options_.locked, "Give exactly the files that keyreel.lock lists, or fail");
  }

  absl::Status Run(Console& console) override {
    options_.directory = directory_;
    options_.release = KEYREEL_VERSION;
    Json changes = Json::array();
    std::map<std::string, size_t> totals;
    const auto tell = [&](const SyncChange& change) {
      ++totals[change.what];
      if (!change.failure.ok()) console.Error(change.failure);
      if (console.json()) {
        changes.push_back({{"change", change.what},
                           {"file", change.file},
                           {"id", change.id},
                           {"error", std::string(change.failure.message())}});
      } else if (change.failure.ok()) {
        console.PrintLine(
            absl::StrFormat("%-9s%s%s%s", change.what, change.file, change.id.empty() ? "" : "  ", change.id));
      }
    };
    KEYREEL_ASSIGN_OR_RETURN(const SyncCounts counts, SyncFolder(console, options_, tell));
    if (console.json()) {
      PrintJson(console, {{"lock_file", (options_.directory / kLockFileName).string()},
                          {"changes", changes},
                          {"unchanged", counts.unchanged},
                          {"untried", counts.untried}});
    } else {
      std::string summary;
      for (const auto& [what, total] : totals) absl::StrAppend(&summary, total, " ", what, ", ");
      console.PrintLine(absl::StrCat(summary, counts.unchanged, " unchanged"));
    }
    if (!totals.contains("failed")) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat(
        Counted(totals["failed"], "file"), " failed",
        counts.untried == 0 ? "" : absl::StrCat(" and ", counts.untried, " went untried"), ", and each is as it was."));
  }

 private:
  SyncOptions options_;
  std::string directory_;
};

}  // namespace

std::unique_ptr<Command> NewSyncCommand() { return std::make_unique<SyncCommand>(); }

}  // namespace keyreel
