#include "tests/editor/display.h"

#include <QThreadPool>
#include <stdexcept>

#include "client/editor/panels/theme.h"
#include "core/platform/process.h"

namespace keyreel::editor {

Display::Display() {
  server_.setChildProcessModifier(StopWithParent);
  server_.start("Xvfb", {"-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"});
  while (!server_.canReadLine()) {
    if (!server_.waitForReadyRead(60000))
      throw std::runtime_error("Xvfb did not start: " + server_.errorString().toStdString());
  }
  qputenv("DISPLAY", ":" + server_.readLine().trimmed());
  qputenv("QT_QPA_PLATFORM", "xcb");
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"}) qputenv(name, (home_ / name).c_str());
  std::filesystem::permissions(home_.path(), std::filesystem::perms::owner_all);
  qputenv("XDG_RUNTIME_DIR", home_.path().c_str());
  for (const char* name : {"KEYREEL_SERVER", "KEYREEL_TOKEN", "QT_QPA_PLATFORMTHEME", "XDG_CURRENT_DESKTOP"})
    qunsetenv(name);
  qputenv("KEYREEL_USER", "animator");
  static int count = 1;
  static char name[] = "keyreel-editor";
  static char* arguments[] = {name, nullptr};
  application_ = std::make_unique<QApplication>(count, arguments);
  QApplication::setOrganizationName("keyreel");
  QApplication::setApplicationName("editor");
  QApplication::setQuitOnLastWindowClosed(false);
  ApplyTheme();
}

Display::~Display() {
  QThreadPool::globalInstance()->waitForDone();
  application_.reset();
  server_.terminate();
  server_.waitForFinished();
}

}  // namespace keyreel::editor
