#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/table.h"
#include "client/workflow/folder_settings.h"
#include "core/model/folder_options.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

std::string Words(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.dump();
  return absl::StrJoin(value, ",", [](std::string* out, const Json& item) { *out += Words(item); });
}

class FolderCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("folder", "Show or set the skeleton and import options that a folder remembers",
                {"keyreel folder hero/moves --skeleton hero/character --no-mesh",
                 "keyreel folder hero/takes --unit 0.0254 --exclude 'Marker*' --rename pelvis=Hips",
                 "keyreel folder hero/takes --forget unit", "keyreel folder hero/takes"});
    flags.Text("FOLDER", "", folder_, "A project, or a folder in one. It need not hold anything yet", Flags::kRequired);
    flags.Text("--map", "FILE.csv", change_.map, "Remember the renames in its source and target columns");
    flags.Texts("--forget", "OPTION", change_.forgotten, "Forget an option, such as skeleton; or all");
    DefineImportFlags(flags, change_.options);
  }

  absl::Status Run(Console& console) override {
    const absl::StatusOr<std::string> folder = NormalizeFolder(folder_);
    if (!folder.ok()) return UsageError(folder.status().message());
    KEYREEL_ASSIGN_OR_RETURN(const v1::ProjectSettings project, ChangeFolder(console, *folder, change_));
    const Json own = ChosenToJson(OwnFolderOptions(project, *folder));
    const Json used = ChosenToJson(WithFolderOptions(project, *folder, {}));
    if (console.json()) {
      PrintJson(console, {{"name", *folder}, {"own", own}, {"import_options", used}});
      return absl::OkStatus();
    }
    Table table({"OPTION", "VALUE", "SET BY"});
    for (const auto& option : used.items()) {
      table.Add({absl::StrReplaceAll(option.key(), {{"_", "-"}}), Words(option.value()),
                 own.contains(option.key()) ? "this folder" : "a folder above"});
    }
    if (used.empty()) {
      console.Note(*folder + " remembers nothing.");
    } else {
      console.PrintRaw(table.Render());
    }
    return absl::OkStatus();
  }

 private:
  std::string folder_;
  FolderSettingsChange change_;
};

}  // namespace

std::unique_ptr<Command> NewFolderCommand() { return std::make_unique<FolderCommand>(); }

}  // namespace keyreel
