#pragma once

#include <QPainter>
#include <QWidget>
#include <functional>
#include <optional>

#include "client/editor/document/workspace.h"
#include "client/editor/panels/timeline/time_axis.h"

namespace keyreel::editor {

// What the views of a timeline share: the ruler, the playhead, zooming, and the life of a drag.
class TimeView : public QWidget {
 public:
  static constexpr int kRulerHeight = 26;

  // The views of one timeline share `zoomed`, which is empty while they show the whole clip.
  TimeView(Workspace& workspace, std::optional<TimeAxis>& zoomed, int gutter = 0);

  TimeAxis axis() const;
  // About `seconds`. Above 1 goes in.
  void Zoom(double factor, double seconds);
  void ZoomToFit();

 protected:
  // Makes the document what it should be with the mouse there. Escape takes it all back.
  using Drag = std::function<absl::Status(QPointF at, Qt::KeyboardModifiers modifiers)>;

  // Without any, it only scrubs.
  virtual bool HasContent() const = 0;
  // The seconds that are in view until the user zooms.
  virtual double FitLength() const { return workspace_.stage.length(); }
  virtual void Scroll(QWheelEvent& event) = 0;
  virtual void PaintBackground(QPainter& /*painter*/) const {}
  virtual void PaintContent(QPainter& painter) const = 0;
  // Selects what is at `at` and gives what dragging it does, or gives nothing if there is only background.
  virtual Drag Grab(QPointF at, Qt::KeyboardModifiers modifiers) = 0;
  // What dragging a box over the background does, if anything.
  virtual Drag GrabBackground(QPointF /*at*/, Qt::KeyboardModifiers /*modifiers*/) { return nullptr; }
  virtual void DoubleClick(QPointF at) = 0;
  virtual void ShowMenu(QPointF at) = 0;

  // The nearest frame's, within the clip.
  double FrameTimeAt(QPointF at) const;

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
  enum class Doing { kNothing, kScrubbing, kPanning, kBoxing, kDragging };

  void PaintRuler(QPainter& painter) const;
  QRectF PlayheadFlag() const;
  void PaintPlayhead(QPainter& painter) const;
  void Show(double start, double span);
  void FollowPlayhead();

  Workspace& workspace_;
  int gutter_;
  std::optional<TimeAxis>& zoomed_;
  Doing doing_ = Doing::kNothing;
  // A drag may lengthen the clip, which must not change the scale under the mouse.
  TimeAxis pressed_axis_;
  QPointF pressed_at_;
  QPointF last_at_;
  bool moved_ = false;
  Drag drag_;
};

}  // namespace keyreel::editor
