#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/workflow/folder_export.h"
#include "core/formats/shipping/character.h"
#include "core/model/words.h"

namespace keyreel {
namespace {

class ExportCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("export", "Write a folder's clips and their character as one file",
                {"keyreel export hero/moves -o hero.glb",
                 "keyreel export hero/moves --label approved --for unreal -o hero.fbx"});
    flags.Text("FOLDER", "", wanted_.folder, "A project, or a folder in one", Flags::kRequired);
    flags.Text("-o,--output", "FILE", output_, "A .glb, .gltf, .fbx, .rbxm or .rbxmx file", Flags::kRequired);
    flags.Text("--label", "LABEL", wanted_.label, "Only the versions that have this label, in place of the newest");
    flags.Text("--for", "godot|unity|unreal", wanted_.engine,
               "Follow that engine's conventions, and write events and settings to a .json file");
  }

  absl::Status Run(Console& console) override {
    wanted_.path = output_;
    const absl::StatusOr<std::vector<ShippedVersion>> versions = ExportFolder(console, wanted_);
    if (absl::IsFailedPrecondition(versions.status())) {
      for (const absl::string_view line : absl::StrSplit(versions.status().message(), '\n'))
        console.Error(absl::FailedPreconditionError(line));
      return absl::FailedPreconditionError(output_ + " was not written.");
    }
    if (!versions.ok()) return versions.status();
    const std::string settings = wanted_.engine.empty() ? "" : SettingsPathFor(wanted_.path).string();
    if (console.json()) {
      Json clips = Json::array();
      for (const ShippedVersion& version : *versions) clips.push_back({{"name", version.name}, {"id", version.id}});
      PrintJson(console, {{"file", output_}, {"settings_file", settings}, {"clips", clips}});
    } else {
      console.PrintLine(absl::StrCat("Wrote ", output_, settings.empty() ? "" : " and ", settings, " with ",
                                     Counted(versions->size(), "clip")));
    }
    return absl::OkStatus();
  }

 private:
  FolderExport wanted_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> NewExportCommand() { return std::make_unique<ExportCommand>(); }

}  // namespace keyreel
