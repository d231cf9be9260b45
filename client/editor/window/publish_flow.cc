#include <QFileInfo>
#include <QSettings>

#include "client/editor/document/file_publishing.h"
#include "client/editor/document/opening.h"
#include "client/editor/document/publishing.h"
#include "client/editor/document/reflection.h"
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

QString LastFolder() { return QSettings().value(kLastFolder, "demo").toString(); }

QString SuggestedName(const AssetDocument& document) {
  if (document.origin().stored()) return document.name();
  return LastFolder() + "/" + document.stem();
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
    PublishRequest following = request;
    following.over = other.id();
    Send(window, following);
  });
  form->open();
}

void OfferFolderOptions(MainWindow& window, PublishRequest request, const v1::ImportOptions& wanted) {
  const QStringList labels = ChangedOptions(window.document().origin().provenance().import_options(), wanted);
  auto* form = new Form(&window, "Folder's Import Settings",
                        Text(request.name).section('/', 0, -2) +
                            " remembers import settings that this file was not read with: " + labels.join(", ") + ".");
  request.as_read = true;
  form->AddAnswer("Reimport with Them and Publish", [&window, request, wanted] {
    DocumentState state = window.workspace().Snapshot();
    state.import = wanted;
    window.workspace().Run(
        "Reimporting", [state](Session& session) { return ReimportFile(session, state, state.origin->label); },
        [&window, state, request](DocumentState fresh) {
          if (!window.workspace().StillAt(state, "Reimport")) return;
          window.document().Commit("Reimport", std::move(fresh));
          Send(window, request);
        });
  });
  form->AddAnswer("Publish as It Is", [&window, request] { Send(window, request); });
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
        } else if (result->kind == PublishResult::Kind::kOtherOptions) {
          OfferFolderOptions(window, request, result->import);
        } else {
          OfferToMerge(window, request, result->asset);
        }
      });
}

// Asks for a request, starting from `request`. Only a file has a source to keep.
Form* RequestForm(MainWindow& window, const QString& title, const QString& introduction, const PublishRequest& request,
                  bool is_file, const std::function<void(const PublishRequest&)>& send) {
  auto* form = new Form(&window, title, introduction);
  const QLineEdit* name = form->AddText("Name", Text(request.name), "Such as hero/walk");
  const QLineEdit* message = form->AddText("Message", Text(request.message), "What changed");
  QCheckBox* keep = is_file ? form->Add("Keep source", new QCheckBox("Store the original file too")) : nullptr;
  if (is_file) keep->setChecked(request.keep_source);
  form->AddButton("Publish", [name, message, keep, send] {
    KEYREEL_ASSIGN_OR_RETURN(const std::string valid, NormalizeName(name->text().trimmed().toStdString()));
    send({.name = valid,
          .message = message->text().trimmed().toStdString(),
          .keep_source = keep != nullptr && keep->isChecked()});
    return absl::OkStatus();
  });
  return form;
}

void ShowForm(MainWindow& window, const PublishRequest& request, const QString& complaint) {
  const Origin& origin = window.document().origin();
  Form* form = RequestForm(window, "Publish", Caveats(window.document()), request,
                           !origin.first_upload.provenance().source_digest().empty(),
                           [&window](const PublishRequest& given) { Send(window, given); });
  if (origin.stored()) form->findChild<QLineEdit*>("Message")->setFocus();
  form->open();
  form->Complain(complaint);
}

}  // namespace

void AskPublish(MainWindow& window) { ShowForm(window, {SuggestedName(window.document()).toStdString()}); }

void AskPublishFiles(MainWindow& window, const QStringList& files, const v1::ImportOptions& options) {
  const QFileInfo first(files.front());
  const QString stem = files.size() > 1 ? "takes" : first.isDir() ? first.fileName() : first.completeBaseName();
  std::vector<std::string> paths;
  for (const QString& file : files) paths.push_back(file.toStdString());
  const auto send = [&window, paths, options](const PublishRequest& request) {
    QSettings().setValue(kLastFolder, Text(request.name).section('/', 0, -2));
    window.workspace().Run(
        "Publishing", [=](Session& session) { return PublishFiles(session, paths, options, request); },
        [&window](const std::string& summary) { window.Say(Text(summary)); });
  };
  RequestForm(window, "Publish All",
              "Several clips or files go under this name, as a folder. A name that is in use gets a new version. The "
              "import settings that the folder remembers apply, unless you changed them.",
              {LastFolder().toStdString() + "/" + ToNameSegment(stem.toStdString())}, true, send)
      ->open();
}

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
          KEYREEL_RETURN_IF_ERROR(client.AcquireLock(info.id(), {.call = call}).status());
          return "Locked " + info.name() + " for a day.";
        }
        KEYREEL_ASSIGN_OR_RETURN(const std::optional<v1::Lock> ended, client.ReleaseLock(Unpinned(info.id()), call));
        return ended ? "Unlocked " + info.name() + "." : info.name() + " was not locked.";
      },
      [&window](const std::string& note) { window.Say(Text(note)); });
}

}  // namespace keyreel::editor
