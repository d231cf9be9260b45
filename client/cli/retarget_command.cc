#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/result.h"
#include "client/workflow/retargeting.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

class RetargetCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("retarget", "Move a clip to another skeleton",
                {"keyreel retarget walk.bvh --to r15 -o walk.rbxm",
                 "keyreel retarget hero/walk --to troll/skeletons/troll --name troll/walk",
                 "keyreel retarget hero/moves --to r15 --name blocky/moves",
                 "keyreel retarget walk.fbx --to troll.glb --write-map troll.csv"});
    flags.Text("SOURCE", "", source_, "A file, an ID, or a folder of stored clips", Flags::kRequired);
    flags.Text("--to", "r6|r15|SOURCE", to_, "A Roblox rig, or a file or ID that has the skeleton", Flags::kRequired);
    flags.Text("--map", "FILE.csv", map_, "Which joint follows which. Without it, that is guessed");
    flags.Text("--write-map", "FILE.csv", write_map_, "Write the guess, to be edited and given to --map");
    result_.Define(flags, true);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_RETURN_IF_ERROR(CheckFlags());
    std::optional<JointMap> map;
    if (!map_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(map, ReadJointMap(map_));
    }
    SourceCache cache;
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle target, LoadCharacter(console, to_, reading_, cache));
    const auto change = [&](Session& session, const LoadedBundle& source) {
      const std::string label = absl::StrCat(source.label, " to ", to_, map_.empty() ? "" : " by ", map_);
      return RetargetTo(session, label, source, target, map);
    };
    if (write_map_.empty()) {
      const std::string once = absl::StrCat("Retarget to ", to_, map_.empty() ? "" : " by ", map_);
      return ChangeSource(console, result_, source_, {.change = change, .reading = reading_, .once = once});
    }
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle source, LoadBundle(console, source_, reading_));
    const JointMap guess = GuessJointMap(source.bundle.skeleton, target.bundle.skeleton);
    if (OnlyWritesMap()) return WriteMap(console, guess);
    KEYREEL_RETURN_IF_ERROR(result_.Check(""));
    KEYREEL_ASSIGN_OR_RETURN(Changed changed, change(console, source));
    KEYREEL_RETURN_IF_ERROR(WriteMap(console, guess));
    return SaveResult(console, result_, source, std::move(changed));
  }

 private:
  bool OnlyWritesMap() const {
    return !write_map_.empty() && result_.output.empty() && result_.name.empty() && result_.message.empty() &&
           !result_.dry_run;
  }

  absl::Status CheckFlags() const {
    // An asset's name starts with its project.
    if (to_.empty() || (NamesSource(to_) && !IsFile(to_) && !absl::StrContains(to_, '/'))) {
      return UsageError(absl::StrCat("--to: ", Quoted(to_), " is no rig. Give r6, r15, or a file or ID that has one."));
    }
    if (!write_map_.empty()) {
      if (!map_.empty()) return UsageError("--write-map writes the guess that --map replaces. Give one of them.");
      if (result_.dry_run) return UsageError("--dry-run changes nothing, so it takes no --write-map.");
      if (!absl::EqualsIgnoreCase(std::filesystem::path(write_map_).extension().string(), ".csv")) {
        return UsageError(absl::StrCat(write_map_, ": --write-map writes a .csv file. Give a name that ends so."));
      }
    }
    return OnlyWritesMap() || !result_.name.empty() ? absl::OkStatus() : result_.Check("");
  }

  absl::Status WriteMap(Console& console, const JointMap& map) const {
    if (std::error_code error;
        std::filesystem::exists(write_map_, error) && ReadJointMap(write_map_).value_or(JointMap()) != map) {
      return Invalid(write_map_, ": it exists, and may hold edits. Remove it, or give it to --map.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OutputFile::Create(write_map_));
    KEYREEL_RETURN_IF_ERROR(file->Write(FormatJointMap(map)));
    KEYREEL_RETURN_IF_ERROR(file->Commit());
    if (!PairsAnything(map)) {
      console.Warn(write_map_ +
                   ": the names of the joints do not tell which follows which, so it pairs none. Fill it in, "
                   "and give it to --map.");
    }
    if (!console.json()) {
      console.PrintLine("Wrote " + write_map_);
    } else if (OnlyWritesMap()) {
      PrintJson(console, {{"assets", Json::array()}, {"file", write_map_}});
    }
    return absl::OkStatus();
  }

  std::string source_;
  std::string to_;
  std::string map_;
  std::string write_map_;
  ResultFlags result_;
  v1::ImportOptions reading_;
};

}  // namespace

std::unique_ptr<Command> NewRetargetCommand() { return std::make_unique<RetargetCommand>(); }

}  // namespace keyreel
