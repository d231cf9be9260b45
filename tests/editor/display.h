#pragma once

#include <QApplication>
#include <QProcess>
#include <memory>

#include "tests/support/files.h"

namespace keyreel::editor {

// An X server of its own and the application on it, for a user who has no settings, logins or files yet.
class Display {
 public:
  Display();
  ~Display();

 private:
  TestDirectory home_;
  QProcess server_;
  std::unique_ptr<QApplication> application_;
};

}  // namespace keyreel::editor
