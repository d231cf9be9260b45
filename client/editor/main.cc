#include <QApplication>
#include <QThreadPool>
#include <iostream>

#include <grpc/support/log.h>

#include "client/editor/arguments.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"
#include "client/editor/pictures.h"
#include "client/editor/window/flows.h"
#include "client/workflow/source.h"
#include "core/model/text.h"
#include "core/platform/process.h"

namespace keyreel::editor {
namespace {

bool HasDisplay() {
#if defined(Q_OS_UNIX) && !defined(Q_OS_MACOS)
  return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
#else
  return true;
#endif
}

int Run(const Arguments& arguments) {
  Connection connection;
  Renderer renderer;
  const bool needs_server = !arguments.source.empty() && !IsFile(arguments.source);
  const bool chosen = !arguments.server.empty() || ConnectAsBefore(connection);
  if (!arguments.server.empty() || (needs_server && connection.state() == Connection::State::kNone)) {
    connection.ConnectTo(Text(arguments.server));
  }
  while (connection.state() == Connection::State::kStarting) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  auto* window = new MainWindow(connection, renderer);
  if (arguments.draws_and_exits()) {
    const absl::Status status = SavePictures(*window, arguments);
    delete window;
    if (!status.ok()) std::cerr << "error: " << Printable(status.message()) << "\n";
    return status.ok() ? 0 : 1;
  }
  if (arguments.size.isValid()) window->resize(arguments.size);
  window->show();
  if (!arguments.source.empty()) {
    Stage& stage = window->workspace().stage;
    QObject::connect(
        &window->document(), &AssetDocument::Opened, &stage, [&] { stage.Seek(arguments.time.value_or(0)); },
        Qt::SingleShotConnection);
    Open(*window, Text(arguments.source), arguments.import);
  }
  if (!OfferLeftWork(*window) && !chosen && arguments.source.empty()) AskServer(*window);
  return QApplication::exec();
}

}  // namespace
}  // namespace keyreel::editor

int main(int argc, char** argv) {
  using namespace keyreel;
  editor::Arguments arguments;
  if (const std::optional<int> status = editor::ParseArguments(argc, argv, arguments)) return *status;
  if (!editor::HasDisplay()) {
    std::cerr << "error: there is no display. Run keyreel-editor on a desktop or, for pictures, under xvfb-run.\n";
    return 1;
  }
  // What gRPC logs unasked repeats our own errors at great length.
  if (EnvironmentVariable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args* /*line*/) {});
  SurviveFileSizeLimit();
  // The flags are ours, so Qt sees none of them.
  int none = 1;
  const QApplication application(none, argv);
  QApplication::setOrganizationName("keyreel");
  QApplication::setApplicationName("editor");
  QApplication::setApplicationVersion(KEYREEL_VERSION);
  editor::ApplyTheme();
  const int status = editor::Run(arguments);
  // Every job has been cancelled. One that is still busy, with a big file perhaps, has nobody to give its result to.
  if (!QThreadPool::globalInstance()->waitForDone(2000)) std::_Exit(status);
  return status;
}
