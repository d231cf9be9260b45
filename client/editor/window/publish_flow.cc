#include <QSettings>

#include "client/editor/document/opening.h"
#include "client/editor/document/publishing.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/window/flows.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr char kLastFolder[] = "publish/folder";

QString Whose(const v1::VersionInfo& info) {
  return QString("version %1 (%2, %3)")
      .arg(QString::number(info.version()), Text(info.provenance().author()), Ago(info.create_time()));
}

QString SuggestedName(const AssetDocument& document) {
  if (document.origin().stored()) return document.name();
  return QSettings().value(kLastFolder, "demo").toString() + "/" + document.stem();
}

QString Caveats(const AssetDocument& document) {
  QStringList lines;
  if (document.rigged()) lines << "The control rig is baked to the joints. Undo brings it back.";
  if (document.clip() != nullptr && !document.state().pose.empty())
    lines << "Some joints are posed but not keyed. Only keys are published.";
  if (document.state().import.SerializeAsString() !=
      document.origin().provenance().import_options().SerializeAsString()) {
    lines << "Your changes to Import Settings have no effect until you reimport.";
  }
  return lines.join('\n');
}

void ShowForm(MainWindow& window, const PublishRequest& request, const QString& complaint = {});
void Send(MainWindow& window, const PublishRequest& request);

void OfferToFollow(MainWindow& window, const PublishRequest& request, const v1::VersionInfo& other) {
  auto* form = new Form(&window, "Name in Use", Text(other.name()) + " exists, at " + Whose(other) + ".");
  form->AddAnswer("Choose Another Name", [&window, request] { ShowForm(window, request); });
  form->AddAnswer("Publish as Its Next Version", [&window, request, other] {
    Send(window, {request.name, request.message, other.id()});
  });
  form->open();
}

void OfferToMerge(MainWindow& window, const PublishRequest& request, const Asset& newer) {
  const QString said = Text(newer.info.provenance().message());
  auto* form =
      new Form(&window, "Newer Version",
               Text(newer.info.name()) + " is at " + Whose(newer.info) + ", but your edits started from version " +
                   QString::number(window.document().origin().info->version()) + "." +
                   (said.isEmpty() ? "" : "\n\n“" + said + "”"));
  form->AddAnswer("Merge and Publish", [&window, request, newer] {
    MergeWith(window, newer, [&window, request] { Send(window, request); });
  });
  form->AddAnswer("Merge Only", [&window, newer] { MergeWith(window, newer, [] {}); })
      ->setToolTip("To look at the result before you publish it");
  form->AddAnswer("Choose Another Name", [&window, request] { ShowForm(window, request); });
  form->open();
}

void Send(MainWindow& window, const PublishRequest& request) {
  if (window.document().rigged()) return BakeRig(window, [&window, request] { Send(window, request); });
  const DocumentState sent = window.document().state();
  window.workspace().Try(
      "Publishing",
      [state = window.workspace().Snapshot(), request](Session& session) { return Publish(session, state, request); },
      [&window, sent, request](absl::StatusOr<PublishResult> result) {
        if (result.ok() && result->kind == PublishResult::Kind::kPublished) {
          const QString name = VersionName(result->asset.info);
          QSettings().setValue(kLastFolder, name.section('/', 0, -2));
          window.Say(result->changed ? "Published " + name + " (" + Text(result->asset.info.id()) + ")."
                                     : name + " is the same already, so there is no new version.");
          return window.document().MarkPublished(sent, std::move(result->asset));
        }
        if (window.document().state().origin != sent.origin) {
          window.workspace().Report(Invalid(request.name, " was not published. ", result.status().message()));
        } else if (!result.ok()) {
          ShowForm(window, request, Text(result.status().message()) + "\nYour edits are kept. Try again now or later.");
        } else if (result->kind == PublishResult::Kind::kNameTaken) {
          OfferToFollow(window, request, result->asset.info);
        } else {
          OfferToMerge(window, request, result->asset);
        }
      });
}

void ShowForm(MainWindow& window, const PublishRequest& request, const QString& complaint) {
  const AssetDocument& document = window.document();
  auto* form = new Form(&window, "Publish", Caveats(document));
  const QLineEdit* name = form->AddText("Name", Text(request.name), "Such as hero/walk");
  QLineEdit* message = form->AddText("Message", Text(request.message), "What changed");
  if (document.origin().stored()) message->setFocus();
  form->AddButton("Publish", [&window, name, message] {
    KEYREEL_ASSIGN_OR_RETURN(const std::string valid, NormalizeName(name->text().trimmed().toStdString()));
    Send(window, {valid, message->text().trimmed().toStdString()});
    return absl::OkStatus();
  });
  form->open();
  form->Complain(complaint);
}

}  // namespace

void AskPublish(MainWindow& window) { ShowForm(window, {SuggestedName(window.document()).toStdString()}); }

void ShowToPublish(MainWindow& window, const DocumentState& state) {
  MainWindow& other = window.NewWindow();
  other.document().Open(state);
  other.Say("Publish or export this to keep it.");
  if (other.workspace().connection.state() == Connection::State::kOnline) AskPublish(other);
}

void SetLocked(MainWindow& window, bool locked) {
  window.workspace().Run(
      locked ? "Locking" : "Unlocking",
      [info = *window.document().origin().info, locked](Session& session) -> absl::StatusOr<std::string> {
        KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
        const CallOptions call = session.WithProgress(info.id());
        KEYREEL_RETURN_IF_ERROR(DescribeNewest(session, info).status());
        if (locked) {
          KEYREEL_RETURN_IF_ERROR(client.Lock(info.id(), {.call = call}).status());
          return "Locked " + info.name() + " for a day.";
        }
        KEYREEL_ASSIGN_OR_RETURN(const std::optional<v1::Lock> ended, client.Unlock(Unpinned(info.id()), call));
        return ended ? "Unlocked " + info.name() + "." : info.name() + " was not locked.";
      },
      [&window](const std::string& note) { window.Say(Text(note)); });
}

}  // namespace keyreel::editor
