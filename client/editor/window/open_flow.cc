#include <QFileInfo>
#include <QListWidget>
#include <QRegularExpression>

#include "client/editor/document/opening.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "client/editor/window/flows.h"
#include "core/formats/frame_rate.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

void ChooseClip(MainWindow& window, const QString& source, const std::vector<DocumentState>& states) {
  auto* form = new Form(&window, "Choose a Clip",
                        QString("%1 has %2 clips.").arg(QFileInfo(source).fileName(), QString::number(states.size())));
  auto* list = form->Add({}, new QListWidget);
  for (const DocumentState& state : states) {
    const std::optional<Clip>& clip = state.bundle->clip;
    const QString motion = clip ? Text(clip->name) + "   " + QString::number(clip->length, 'f', 2) + " s" : "No motion";
    list->addItem((state.import.root().empty() ? "" : Text(state.import.root()) + ":   ") + motion);
  }
  list->setCurrentRow(0);
  QPushButton* open = form->AddAnswer("Open", [&window, list, states] { Replace(window, states[list->currentRow()]); });
  QObject::connect(list, &QListWidget::itemDoubleClicked, open, &QPushButton::click);
  form->open();
}

// As a step that can be undone.
void GoTo(MainWindow& window, const QString& label, Asset asset) {
  window.Say("This is now " + VersionName(asset.info) + ".");
  window.document().Commit(label, StateOf(OriginOf(std::move(asset))), Selection());
}

void ReimportFrom(MainWindow& window, const QString& file, const MergeChoices& choices = {});

void AskWhichWins(MainWindow& window, const QString& file, const Reimported& result) {
  // Its last sentence is about flags.
  const QString conflict = Text(result.conflict).remove(QRegularExpression(" Give --ours.*"));
  const char* advice = result.can_merge ? "Choose which wins there. The rest is merged."
                                        : "The file can replace it, which drops every edit since the last import.";
  auto* form = new Form(&window, "Reimport Conflicts", conflict + "\n\n" + advice);
  if (result.can_merge)
    form->AddAnswer("Keep the Edits", [&window, file] { ReimportFrom(window, file, {.theirs = {"all"}}); });
  form->AddAnswer(result.can_merge ? "Take the File's" : "Drop the Edits",
                  [&window, file] { ReimportFrom(window, file, {.ours = {"all"}}); });
  form->open();
}

void ReimportFrom(MainWindow& window, const QString& file, const MergeChoices& choices) {
  Workspace& workspace = window.workspace();
  const DocumentState state = workspace.Snapshot();
  if (!state.origin->stored()) {
    return workspace.Run(
        "Reimporting",
        [state, path = file.toStdString()](Session& session) { return ReimportFile(session, state, path); },
        [&window, state, file](DocumentState fresh) {
          if (!window.workspace().StillAt(state, "Reimport")) return;
          window.document().Commit("Reimport", std::move(fresh));
          window.Say("Reimported " + file + ".");
        });
  }
  workspace.Run(
      "Reimporting",
      [state, path = file.toStdString(), choices](Session& session) {
        return ReimportAsset(session, *state.origin->info, path, state.import, choices);
      },
      [&window, file, origin = window.document().state().origin](Reimported result) {
        Asset& asset = result.asset;
        if (!result.conflict.empty()) {
          if (window.document().state().origin == origin) return AskWhichWins(window, file, result);
          return void(window.workspace().Report(Invalid(asset.info.name(), " was not reimported: ", result.conflict)));
        }
        if (window.document().state().origin != origin)
          return window.Say("Reimported as " + VersionName(asset.info) + ".");
        if (asset.info.id() == origin->info->id()) return window.Say("The file has not changed.");
        window.document().edited() ? MergeWith(window, asset, [] {}) : GoTo(window, "Reimport", std::move(asset));
      });
}

}  // namespace

void Replace(MainWindow& window, const DocumentState& state) {
  if (!window.has_work()) return window.document().Open(state);
  auto* form = new Form(&window, "Unpublished Edits", window.document().name() + " has edits that are not published.");
  form->AddAnswer("Open in New Window", [&window, state] { window.NewWindow().document().Open(state); });
  form->AddAnswer("Discard", [&window, state] { window.document().Open(state); });
  form->open();
}

void Open(MainWindow& window, const QString& source, const v1::ImportOptions& options) {
  // Of two that are on their way, the one that was asked for last is wanted.
  const int turn = window.property("opening").toInt() + 1;
  window.setProperty("opening", turn);
  window.workspace().Run(
      "Opening " + source,
      [text = source.toStdString(), options](Session& session) { return OpenSource(session, text, options); },
      [&window, source, turn](const std::vector<DocumentState>& states) {
        if (window.property("opening").toInt() != turn) return;
        states.size() == 1 ? Replace(window, states.front()) : ChooseClip(window, source, states);
      });
}

void AskNewClip(MainWindow& window) {
  const AssetDocument& document = window.document();
  auto* form =
      new Form(&window, "New Clip",
               "A clip with no keys, on the skeleton and mesh of an asset or a file, or on the Roblox rig r15 or r6.");
  const bool reusable =
      document.is_open() && (document.origin().info || QFileInfo::exists(Text(document.origin().label)));
  QLineEdit* character = form->AddText("Character", !reusable                    ? "r15"
                                                    : document.origin().stored() ? document.name()
                                                                                 : Text(document.origin().label));
  const auto fill = [character](const QString& source) { character->setText(source); };
  character->addAction(
      MakeAction(form, {"Choose a File", "folder2-open"}, [form, fill] { AskFileToRead(form, "Character", fill); }),
      QLineEdit::TrailingPosition);
  character->addAction(MakeAction(form, {"Choose an Asset", "hdd-network"},
                                  [form, fill, &window] {
                                    PickAsset(form, window.workspace().connection, "Character", v1::ASSET_TYPE_SKELETON,
                                              fill);
                                  }),
                       QLineEdit::TrailingPosition);
  const QDoubleSpinBox* frames = form->AddNumber("Frames", 60, 1, 1e6);
  const QDoubleSpinBox* rate = form->AddNumber("Frames a second", 30, 1, 1000, 3);
  form->AddAnswer("Create", [&window, character, frames, rate] {
    window.workspace().Run(
        "Making a clip",
        [source = character->text().trimmed().toStdString(), count = static_cast<int>(frames->value()),
         per_second = rate->value()](Session& session) -> absl::StatusOr<DocumentState> {
          KEYREEL_ASSIGN_OR_RETURN(const FrameRate typed, TypedFrameRate(per_second));
          return NewClip(session, source, count, typed);
        },
        [&window](const DocumentState& state) { Replace(window, state); });
  });
  form->open();
}

void Reimport(MainWindow& window) {
  const QString file = Text(SourceFileOf(window.workspace().connection, window.document().origin().provenance()));
  if (QFileInfo(file).isFile()) return ReimportFrom(window, file);
  AskFileToRead(&window,
                file.isEmpty() ? "It came from no file. Reimport from which?" : file + " is missing. Where is it now?",
                [&window](const QString& found) { ReimportFrom(window, found); });
}

void LoadNewest(MainWindow& window) {
  window.workspace().Run(
      "Fetching",
      [info = *window.document().origin().info](Session& session) -> absl::StatusOr<Asset> {
        KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
        KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo newest, DescribeNewest(session, info));
        return client.Get(newest.id(), {.call = session.WithProgress(info.id())});
      },
      [&window, state = window.document().state()](const Asset& newest) {
        if (!window.workspace().StillAt(state, "Load Newest Version")) return;
        const auto load = [&window, newest] { GoTo(window, "Load Newest Version", newest); };
        if (!window.has_work()) return load();
        auto* form = new Form(&window, "Unpublished Edits",
                              "The newest version is " + VersionName(newest.info) + ", which lacks your edits.");
        if (state.bundle->clip && !window.document().rigged() && newest.info.id() != state.origin->info->id()) {
          form->AddAnswer("Merge", [&window, newest] { MergeWith(window, newest, [] {}); });
        }
        form->AddAnswer("Discard My Edits", load)->setDefault(false);
        form->open();
      });
}

}  // namespace keyreel::editor
