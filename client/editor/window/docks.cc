#include "client/editor/window/docks.h"

#include <QApplication>
#include <QDockWidget>
#include <QPainter>
#include <QTimer>
#include <algorithm>

#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

class Grip : public QWidget {
 public:
  Grip() {
    setCursor(Qt::OpenHandCursor);
    setToolTip("Drag to move this panel");
  }

  QSize sizeHint() const override { return {40, 7}; }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).fillRect(width() / 2 - 16, 3, 32, 2, kDimColour.darker(160));
  }
};

}  // namespace

void ArrangeDocks(QMainWindow& window) {
  const auto dock = [&](const char* title) { return window.findChild<QDockWidget*>(title); };
  const QList<QDockWidget*> all = window.findChildren<QDockWidget*>();
  for (QDockWidget* each : all) {
    each->setFloating(false);
    window.removeDockWidget(each);
  }
  window.addDockWidget(Qt::LeftDockWidgetArea, dock("Asset Details"));
  window.splitDockWidget(dock("Asset Details"), dock("Viewport"), Qt::Horizontal);
  window.splitDockWidget(dock("Viewport"), dock("Details"), Qt::Horizontal);
  window.splitDockWidget(dock("Viewport"), dock("Asset Editor"), Qt::Vertical);
  window.splitDockWidget(dock("Details"), dock("Asset Browser"), Qt::Vertical);
  window.tabifyDockWidget(dock("Asset Details"), dock("Skeleton Tree"));
  window.tabifyDockWidget(dock("Details"), dock("Preview Scene Settings"));
  window.tabifyDockWidget(dock("Asset Browser"), dock("History"));
  for (QDockWidget* each : all) each->show();
  for (const char* title : {"Asset Details", "Details", "Asset Browser"}) dock(title)->raise();
  const int side = std::clamp(window.width() * 23 / 100, 280, 400);
  window.resizeDocks({dock("Asset Details"), dock("Viewport"), dock("Details")},
                     {side, window.width() - 2 * side, side}, Qt::Horizontal);
  const int percent = window.height() / 100;
  window.resizeDocks({dock("Viewport"), dock("Asset Editor"), dock("Details"), dock("Asset Browser")},
                     {58 * percent, 36 * percent, 47 * percent, 47 * percent}, Qt::Vertical);
}

void HideRepeatedTitles(QMainWindow& window) {
  auto* timer = new QTimer(&window);
  timer->setSingleShot(true);
  QObject::connect(timer, &QTimer::timeout, &window, [&window, timer] {
    // A dock that is being dragged must keep the bar that it is held by.
    if (QApplication::mouseButtons() != Qt::NoButton) return timer->start(100);
    for (QDockWidget* dock : window.findChildren<QDockWidget*>()) {
      const bool tabbed =
          std::ranges::any_of(window.tabifiedDockWidgets(dock), [](QDockWidget* it) { return !it->isHidden(); });
      QWidget* grip = dock->titleBarWidget();
      if (tabbed == (grip != nullptr)) continue;
      dock->setTitleBarWidget(tabbed ? new Grip : nullptr);
      delete grip;
    }
  });
  const auto soon = [timer] { timer->start(0); };
  for (const QDockWidget* dock : window.findChildren<QDockWidget*>()) {
    QObject::connect(dock, &QDockWidget::visibilityChanged, timer, soon);
    QObject::connect(dock, &QDockWidget::topLevelChanged, timer, soon);
  }
}

}  // namespace keyreel::editor
