#include "client/editor/pictures.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QThread>
#include <iostream>

#include "client/editor/document/opening.h"
#include "client/editor/document/text.h"
#include "client/editor/viewport/stills.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr int kMostSettleMilliseconds = 10000;
// Longer than the panels take to react to a change.
constexpr int kQuietMilliseconds = 400;

// Until the browser has its rows and thumbnails.
void Settle(const Connection& connection) {
  QDeadlineTimer quiet(kQuietMilliseconds);
  for (const QDeadlineTimer limit(kMostSettleMilliseconds); !quiet.hasExpired() && !limit.hasExpired();) {
    QCoreApplication::processEvents();
    QThread::msleep(5);
    if (Jobs::AnyBusy() || connection.state() == Connection::State::kConnecting)
      quiet.setRemainingTime(kQuietMilliseconds);
  }
}

absl::Status Load(MainWindow& window, const Arguments& arguments) {
  std::optional<absl::StatusOr<std::vector<DocumentState>>> read;
  window.workspace().jobs.Run(
      [arguments](Session& session) { return OpenSource(session, arguments.source, arguments.import); },
      [&](absl::StatusOr<std::vector<DocumentState>> states) { read = std::move(states); });
  while (!read) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<DocumentState> states, *read);
  if (states.size() > 1) {
    Q_EMIT window.workspace().Told(
        Severity::kWarning, QString("It has %1 clips, and this is the first, %2. --clip chooses another.")
                                .arg(QString::number(states.size()), Text(Quoted(states[0].bundle->clip->name))));
  }
  window.document().Open(states.front());
  window.workspace().stage.Seek(arguments.time.value_or(0));
  return absl::OkStatus();
}

}  // namespace

absl::Status SavePictures(MainWindow& window, const Arguments& arguments) {
  QObject::connect(&window.workspace(), &Workspace::Told, [](Severity severity, const QString& text) {
    if (severity != Severity::kNote) std::cerr << "warning: " << Printable(text.toStdString()) << "\n";
  });
  if (!arguments.source.empty()) KEYREEL_RETURN_IF_ERROR(Load(window, arguments));
  const Stage& stage = window.workspace().stage;
  // For the meshes of a shot.
  if (window.document().composition() != nullptr) Settle(window.workspace().connection);
  const auto size_or = [&](QSize usual) { return arguments.size.isValid() ? arguments.size : usual; };
  if (!arguments.screenshot.empty()) {
    window.resize(size_or(window.size()));
    window.show();
    Settle(window.workspace().connection);
    window.notices().Dismiss();
    KEYREEL_RETURN_IF_ERROR(SavePicture(window.grab().toImage(), Text(arguments.screenshot)));
  }
  if (!arguments.contact_sheet.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const QImage sheet, DrawContactSheet(window.renderer(), window.document().state().bundle,
                                                                  window.document().name(), size_or(kSheetSize),
                                                                  stage.look(), stage.wardrobe()));
    KEYREEL_RETURN_IF_ERROR(SavePicture(sheet, Text(arguments.contact_sheet)));
  }
  if (!arguments.frames.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(FrameWriter writer,
                             FrameWriter::Create(window.document().state().bundle, Text(arguments.frames),
                                                 size_or(kFrameSize), stage.look(), stage.wardrobe()));
    for (int64_t frame = 0; frame < writer.count(); ++frame)
      KEYREEL_RETURN_IF_ERROR(writer.Write(window.renderer(), frame));
  }
  return absl::OkStatus();
}

}  // namespace keyreel::editor
