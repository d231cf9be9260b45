#pragma once

#include <QFrame>
#include <QLabel>
#include <QTimer>

#include "client/editor/document/jobs.h"

namespace keyreel::editor {

// Warnings and errors, on a card that floats in a corner of a window without taking the keyboard.
class Notices : public QFrame {
 public:
  explicit Notices(QWidget& window);

  // A note is only kept.
  void Tell(Severity severity, const QString& text);
  void Dismiss();
  // Opens a list of all that it was told.
  void ShowLog();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void Place();

  QLabel* icon_ = new QLabel;
  QLabel* text_;
  QStringList log_;
  // How many came since it was last dismissed.
  int count_ = 0;
  bool error_ = false;
  QTimer timer_;
};

}  // namespace keyreel::editor
