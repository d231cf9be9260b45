#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/play_flags.h"
#include "client/cli/uploader.h"
#include "client/workflow/cuts.h"
#include "core/formats/frame_rate.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

class CutCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "cut", "Make named clips from ranges of a take, which keyreel update rebuilds from a new solve",
        {"keyreel cut hero/takes/day1 --list cuts.csv --name hero/moves",
         "keyreel cut hero/takes/day2 --list notes.csv --timecode-rate 30 --dry-run",
         "# The list has the columns name, start and end: frames such as 120, or timecode such as 01:00:04:00."});
    flags.Text("TAKE", "", take_, "The ID of a stored clip", Flags::kRequired);
    flags.Text("--list", "FILE.csv", list_, "Each cut's name, start and end, in the take's own numbering",
               Flags::kRequired);
    flags.Text("--name", "FOLDER", options_.folder, "Where the clips go (default under the take's name)");
    DefineNumber(flags, "--timecode-rate", "FPS", "The frames in a second of the list's timecode (default the take's)",
                 0.001, timecode_rate_);
    flags.Switch("--replace", options_.replace, "Start each afresh, without the steps, events or edits that it has");
    DefineChoiceFlags(flags, "the take", options_.choices.ours, options_.choices.theirs);
    flags.Text("-m,--message", "TEXT", options_.message, "What changed, for the history");
    flags.Switch("--dry-run", dry_run_, "List what would be new, changed or unchanged, and store nothing");
    DefineJobs(flags, jobs_);
  }

  absl::Status Run(Console& console) override {
    if (!options_.folder.empty()) {
      const absl::StatusOr<std::string> folder = NormalizeFolder(options_.folder);
      if (!folder.ok()) return UsageError(absl::StrCat("--name: ", folder.status().message()));
      options_.folder = *folder;
    }
    if (timecode_rate_) {
      KEYREEL_ASSIGN_OR_RETURN(options_.timecode_rate, About("--timecode-rate", TypedFrameRate(*timecode_rate_)));
    }
    Cutter cutter(options_);
    KEYREEL_RETURN_IF_ERROR(cutter.Prepare(console, take_, list_));
    std::vector<std::string> rows;
    rows.reserve(cutter.size());
    while (rows.size() < cutter.size()) rows.push_back(cutter.PlaceOf(rows.size()));
    Uploader uploader(console, "", dry_run_);
    uploader.run().Expect(rows.size());
    uploader.StoreAll(rows, jobs_, [&](size_t row, Session& session) { return Plan{cutter.PlanRow(session, row)}; });
    return uploader.Finish();
  }

 private:
  std::string take_;
  std::string list_;
  Cutter::Options options_;
  std::optional<double> timecode_rate_;
  bool dry_run_ = false;
  std::optional<uint32_t> jobs_;
};

}  // namespace

std::unique_ptr<Command> NewCutCommand() { return std::make_unique<CutCommand>(); }

}  // namespace keyreel
