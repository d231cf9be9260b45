#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/result.h"
#include "client/workflow/source.h"
#include "core/formats/roblox/roblox.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/edit/retarget.h"

namespace keyreel {
namespace {

constexpr uint64_t kMaxMapBytes = uint64_t{64} << 20;

absl::StatusOr<JointMap> ReadMap(const std::string& path) {
  KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<InputFile> file, InputFile::Open(path));
  KEYREEL_RETURN_IF_ERROR(About(path, CheckSize(file->size(), kMaxMapBytes, "the joint map")));
  KEYREEL_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path));
  return About(path, ParseJointMap(text));
}

// The skeleton and mesh of a source, however many clips it has.
absl::StatusOr<LoadedBundle> LoadTarget(Console& console, const std::string& text, const v1::ImportOptions& options) {
  if (!NamesSource(text)) {
    KEYREEL_ASSIGN_OR_RETURN(Bundle rig, BuiltInCharacter(text, options.mesh()));
    return LoadedBundle{text, std::move(rig)};
  }
  v1::ImportOptions plain;
  plain.set_mesh(options.mesh());
  if (options.has_unit()) plain.set_unit(options.unit());
  KEYREEL_ASSIGN_OR_RETURN(Source source, LoadSource(console, text, plain));
  return LoadedBundle{text, {std::move(source.document.skeleton), source.document.mesh}, std::move(source.info)};
}

class RetargetCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("retarget", "Move a clip to another skeleton",
                {"keyreel retarget walk.bvh --to r15 -o walk.rbxm",
                 "keyreel retarget hero/walk --to troll/skeletons/troll --name troll/walk",
                 "keyreel retarget walk.fbx --to troll.glb --write-map troll.csv"});
    flags.Text("SOURCE", "", source_, "A file or an ID", Flags::kRequired);
    flags.Text("--to", "r6|r15|SOURCE", to_, "A Roblox rig, or a file or ID that has the skeleton", Flags::kRequired);
    flags.Text("--map", "FILE.csv", map_, "Which joint follows which. Without it, that is guessed");
    flags.Text("--write-map", "FILE.csv", write_map_, "Write the guess, to be edited and given to --map");
    result_.Define(flags);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_RETURN_IF_ERROR(CheckFlags());
    JointMap map;
    if (!map_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(map, ReadMap(map_));
    }
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle source, LoadBundle(console, source_, reading_));
    KEYREEL_ASSIGN_OR_RETURN(LoadedBundle target, LoadTarget(console, to_, reading_));
    const Skeleton& from = source.bundle.skeleton;
    Bundle& result = target.bundle;
    if (map_.empty()) map = GuessJointMap(from, result.skeleton);
    if (OnlyWritesMap()) return WriteMap(console, map);

    if (!source.bundle.clip) {
      return Invalid(source_, source.bundle.composition ? ": it is not a clip. Retarget each clip that it plays."
                                                        : ": it has no clip to retarget.");
    }
    const std::string label = absl::StrCat(source_, " to ", to_, map_.empty() ? "" : " by ", map_);
    std::vector<std::string> warnings;
    const bool by_modes = map_.empty() && RetargetsByModes(from, result.skeleton);
    if (by_modes) console.Note(absl::StrCat(to_, " has the same joints, so its retarget_modes are used, and no map."));
    absl::StatusOr<Clip> clip = by_modes ? BakeRetargetModes(*source.bundle.clip, from, result.skeleton, &warnings)
                                         : Retarget(*source.bundle.clip, from, result.skeleton, map, &warnings);
    if (map_.empty() && absl::IsInvalidArgument(clip.status()) && !PairsAnything(map)) {
      return Invalid(label, ": the names of their joints do not tell which follows which. Write a joint map with ",
                     "--write-map FILE.csv, fill it in, and give it to --map.");
    }
    KEYREEL_ASSIGN_OR_RETURN(result.clip, About(label, std::move(clip)));
    console.WarnAll(warnings, source_);
    result.dependencies = source.bundle.dependencies;
    if (!write_map_.empty()) KEYREEL_RETURN_IF_ERROR(WriteMap(console, map));
    SaveOptions options{.summary = absl::StrCat("Retarget ", source_, " to ", to_)};
    if (target.info && !target.info->has_expire_time()) options.skeleton = target.info->id();
    return SaveResult(console, result_, source, std::move(result), options);
  }

 private:
  static bool PairsAnything(const JointMap& map) {
    return absl::c_any_of(map, [](const JointPair& pair) { return !pair.source.empty() && !pair.target.empty(); });
  }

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
    return OnlyWritesMap() ? absl::OkStatus() : result_.Check("");
  }

  absl::Status WriteMap(Console& console, const JointMap& map) const {
    if (std::error_code error;
        std::filesystem::exists(write_map_, error) && ReadMap(write_map_).value_or(JointMap()) != map) {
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
