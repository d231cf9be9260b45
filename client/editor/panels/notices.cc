#include "client/editor/panels/notices.h"

#include <QEvent>
#include <QHBoxLayout>
#include <QPlainTextEdit>
#include <QTime>

#include "client/editor/panels/form.h"
#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

constexpr int kWarningMilliseconds = 12000;
constexpr int kLongestShown = 500;
constexpr int kLongestLog = 5000;

}  // namespace

Notices::Notices(QWidget& window) : QFrame(&window), text_(PlainLabel()) {
  setObjectName("Notices");
  text_->setObjectName("Notice");
  QToolBar* strip = MakeStrip();
  strip->addAction(MakeAction(this, {"All Messages", "list-ul"}, [this] { ShowLog(); }));
  strip->addAction(MakeAction(this, {"Dismiss", "x-lg"}, [this] { Dismiss(); }));
  strip->setStyleSheet("QToolBar { background: transparent; }");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(10, 6, 4, 6);
  row->addWidget(icon_);
  row->addWidget(text_, 1);
  row->addWidget(strip, 0, Qt::AlignTop);
  timer_.setSingleShot(true);
  connect(&timer_, &QTimer::timeout, this, &Notices::Dismiss);
  window.installEventFilter(this);
  hide();
}

void Notices::Tell(Severity severity, const QString& text) {
  const char* kind = severity == Severity::kError ? "error: " : severity == Severity::kWarning ? "warning: " : "";
  log_ << QTime::currentTime().toString() + "  " + kind + text;
  if (log_.size() > kLongestLog) log_.removeFirst();
  if (severity == Severity::kNote) return;
  error_ = severity == Severity::kError;
  const QColor colour = error_ ? QColor(255, 110, 90) : QColor(255, 196, 60);
  setStyleSheet("#Notices { background: #17181b; border-radius: 5px; border: 1px solid " + colour.name() + "; }");
  icon_->setPixmap(Icon(error_ ? "x-octagon-fill" : "exclamation-triangle-fill", colour).pixmap(20));
  text_->setText((text.size() > kLongestShown ? text.left(kLongestShown) + u'…' : text) +
                 (count_ > 0 && !error_ ? QString("\nAll Messages has %1 more.").arg(count_) : ""));
  ++count_;
  error_ ? timer_.stop() : timer_.start(kWarningMilliseconds);
  show();
  Place();
}

void Notices::Dismiss() {
  count_ = 0;
  text_->clear();
  hide();
}

void Notices::ShowLog() {
  Dismiss();
  auto* form = new Form(parentWidget(), "Messages");
  auto* log = form->Add({}, new QPlainTextEdit(log_.join('\n')));
  log->setReadOnly(true);
  log->moveCursor(QTextCursor::End);
  form->cancel_button()->setText("Close");
  form->resize(760, 420);
  form->show();
}

bool Notices::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize && isVisible()) Place();
  return false;
}

void Notices::Place() {
  const int across = std::clamp(parentWidget()->width() / 4, 320, 400);
  layout()->activate();
  setGeometry(8, parentWidget()->height() - heightForWidth(across) - 36, across, heightForWidth(across));
  raise();
}

}  // namespace keyreel::editor
