#include <QProgressBar>
#include <QStatusBar>
#include <QToolButton>

#include "client/editor/document/text.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"
#include "client/editor/window/flows.h"
#include "client/editor/window/menus.h"

namespace keyreel::editor {
namespace {

void AddProgress(MainWindow& window) {
  Workspace& workspace = window.workspace();
  QLabel* activity = PlainLabel();
  activity->setWordWrap(false);
  auto* bar = new QProgressBar;
  bar->setFixedSize(120, 12);
  bar->setTextVisible(false);
  auto* stop = new QToolButton;
  stop->setDefaultAction(
      MakeAction(stop, {"Stop", "x-lg", {}, "Stop waiting for this"}, [&workspace] { workspace.jobs.Cancel(); }));
  const QList<QWidget*> parts{activity, bar, stop};
  for (QWidget* part : parts) {
    window.statusBar()->addPermanentWidget(part);
    part->hide();
  }
  QObject::connect(&workspace.jobs, &Jobs::BusyChanged, bar, [&workspace, activity, bar, parts] {
    activity->setText(activity->fontMetrics().elidedText(workspace.activity(), Qt::ElideMiddle, 360));
    bar->setRange(0, 0);
    for (QWidget* part : parts) part->setVisible(workspace.jobs.busy());
  });
  QObject::connect(&workspace.jobs, &Jobs::Progressed, bar, [bar](double share) {
    bar->setRange(0, 100);
    bar->setValue(static_cast<int>(share * 100));
  });
}

void AddServer(MainWindow& window) {
  const Connection& connection = window.workspace().connection;
  auto* button = new QToolButton;
  button->setObjectName("Server State");
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setIconSize({10, 10});
  window.statusBar()->addPermanentWidget(button);
  QObject::connect(button, &QToolButton::clicked, &window, [&window] { AskServer(window); });
  const auto show = [&window, &connection, button] {
    using State = Connection::State;
    const State state = connection.state();
    const QString address = connection.options() ? Text(connection.options()->server) : "";
    button->setText(state == State::kOnline    ? address
                    : state == State::kOffline ? address + " is offline"
                    : state == State::kNone    ? "No server"
                                               : "Connecting…");
    button->setIcon(Icon("circle-fill", state == State::kOnline    ? QColor(110, 220, 130)
                                        : state == State::kOffline ? QColor(255, 110, 90)
                                                                   : kDimColour));
    button->setToolTip(connection.trouble().isEmpty() ? "Choose a server" : Escaped(connection.trouble()));
    if (state == State::kNone && !connection.trouble().isEmpty())
      window.notices().Tell(Severity::kError, connection.trouble());
  };
  QObject::connect(&connection, &Connection::StateChanged, button, show);
  show();
}

}  // namespace

void AddStatusBar(MainWindow& window) {
  AddProgress(window);
  AddServer(window);
}

}  // namespace keyreel::editor
