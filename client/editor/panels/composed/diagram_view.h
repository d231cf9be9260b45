#pragma once

#include <QTransform>
#include <QWidget>
#include <optional>

#include "client/editor/document/workspace.h"
#include "client/editor/panels/composed/diagram.h"

namespace keyreel::editor {

// Draws a diagram, and turns the mouse into moves and connections. Points are in the diagram's own space unless they
// say otherwise.
class DiagramView : public QWidget {
 public:
  explicit DiagramView(Workspace& workspace);

  virtual Diagram CurrentDiagram() const = 0;
  // From the diagram to the widget. Until the user pans or zooms, all of it is in view.
  QTransform Mapping() const;
  void Fit();
  // Where a transition is drawn.
  static QLineF ArrowOf(const Diagram& diagram, const Wire& wire);
  // What the last edit got wrong about the box of this name, or nothing.
  QString MistakeOn(const std::string& name) const;

 protected:
  virtual void MoveBox(int box, QPointF corner) = 0;
  // `plug` is the nearest, if the box has any.
  virtual void Join(int from, int to, int plug) = 0;
  virtual void OpenBox(int box) = 0;
  virtual void ShowMenu(QPointF at, QPoint global) = 0;

  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

  Workspace& workspace() const { return workspace_; }

 private:
  enum class Doing { kNothing, kPanning, kMoving, kJoining };

  void PaintWire(QPainter& painter, const Diagram& diagram, const Wire& wire) const;
  void PaintBox(QPainter& painter, const Box& box) const;
  // Selects what is there, and gives the box if it is one.
  std::optional<int> SelectAt(const Diagram& diagram, QPointF at);

  Workspace& workspace_;
  std::optional<QTransform> chosen_;
  // A drag changes the diagram's size, which must not move it under the mouse.
  QTransform held_;
  Doing doing_ = Doing::kNothing;
  int box_ = 0;
  QPointF corner_;
  // In the widget.
  QPointF pressed_at_;
  QPointF last_at_;
  QString mistake_;
};

}  // namespace keyreel::editor
