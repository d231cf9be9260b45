#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/window/flows.h"
#include "client/workflow/folder_export.h"
#include "core/formats/shipping/character.h"
#include "core/model/id.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

// What the engine reads best comes first.
QStringList ExtensionsFor(const std::string& engine) {
  if (engine.empty()) return {".glb", ".fbx", ".gltf", ".rbxm", ".rbxmx"};
  return engine == "godot" ? QStringList{".glb", ".gltf", ".fbx"} : QStringList{".fbx", ".glb", ".gltf"};
}

void Export(MainWindow& window, const FolderExport& wanted) {
  const QString file = Text(wanted.path.string());
  const QString settings = wanted.engine.empty() ? "" : " and " + Text(SettingsPathFor(wanted.path).string());
  window.workspace().Run(
      "Writing " + file, [wanted](Session& session) { return ExportFolder(session, wanted); },
      [&window, files = file + settings](const std::vector<ShippedVersion>& versions) {
        window.Say("Wrote " + files + " with " + Text(Counted(versions.size(), "clip")) + ".");
      });
}

}  // namespace

void AskExportCharacter(MainWindow& window) {
  const AssetDocument& document = window.document();
  const bool stored = document.is_open() && document.origin().stored();
  auto* form = new Form(&window, "Export Character",
                        "Writes every published clip, composite and montage of a folder to one file.");
  const QLineEdit* folder =
      form->AddText("Folder", stored ? Text(document.origin().info->name()).section('/', 0, -2) : "", "hero/moves");
  const QLineEdit* label = form->AddText("Label", {}, "The newest versions");
  const QComboBox* engine = form->AddChoice("For", {"Any program", "Godot", "Unity", "Unreal"});
  form->AddButton("Export…", [&window, form, folder, label, engine]() -> absl::Status {
    FolderExport wanted{.label = label->text().trimmed().toStdString(),
                        .engine = engine->currentIndex() == 0 ? "" : engine->currentText().toLower().toStdString()};
    KEYREEL_ASSIGN_OR_RETURN(wanted.folder, NormalizeFolder(folder->text().trimmed().toStdString()));
    form->hide();
    AskFileToWrite(&window, "Export Character", Text(wanted.folder), ExtensionsFor(wanted.engine),
                   [&window, wanted](const QString& file) {
                     FolderExport chosen = wanted;
                     chosen.path = file.toStdString();
                     Export(window, chosen);
                   });
    return absl::OkStatus();
  });
  form->open();
}

}  // namespace keyreel::editor
