#pragma once

#include <QPainter>
#include <QWidget>
#include <functional>
#include <optional>

#include "client/editor/document/workspace.h"
#include "client/editor/panels/timeline/time_axis.h"
#include "client/editor/panels/timeline/track_list.h"

namespace keyreel::editor {

// What the dope sheet and the curve editor share: the ruler, the playhead, zooming, and the life of a drag.
class TimeView : public QWidget {
 public:
  static constexpr int kRulerHeight = 26;

  // The views of one timeline share `zoomed`, which is empty while they show the whole clip.
  TimeView(Workspace& workspace, TrackList& tracks, std::optional<TimeAxis>& zoomed);

  TimeAxis axis() const;
  // About `seconds`. Above 1 goes in.
  void Zoom(double factor, double seconds);
  void ZoomToFit();

 protected:
  // Makes the document what it should be with the mouse there. Escape takes it all back.
  using Drag = std::function<absl::Status(QPointF at, Qt::KeyboardModifiers modifiers)>;

  virtual void PaintBackground(QPainter& /*painter*/) const {}
  virtual void PaintContent(QPainter& painter) const = 0;
  // Selects what is at `at` and gives what dragging it does, or gives nothing if there is only background.
  virtual Drag Grab(QPointF at, bool adding) = 0;
  virtual void AddKeysIn(const QRectF& box, KeySet& keys) const = 0;
  virtual void DoubleClick(QPointF at) = 0;
  virtual void ShowMenu(QPointF at) = 0;

  // Selects `grabbed`, unless it is selected already.
  void SelectForDrag(const KeySet& grabbed, bool adding);
  // The whole frames from `from` to `to`, in seconds, short of taking one of `keys` before the start.
  double DraggedTime(const Clip& clip, const KeySet& keys, QPointF from, QPointF to) const;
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
  TrackList& tracks() const { return tracks_; }

 private:
  enum class Doing { kNothing, kScrubbing, kPanning, kBoxing, kDragging };

  void PaintRuler(QPainter& painter) const;
  QRectF PlayheadFlag() const;
  void PaintPlayhead(QPainter& painter) const;
  void Show(double start, double span);
  void FollowPlayhead();

  Workspace& workspace_;
  TrackList& tracks_;
  std::optional<TimeAxis>& zoomed_;
  Doing doing_ = Doing::kNothing;
  // A drag may lengthen the clip, which must not change the scale under the mouse.
  TimeAxis pressed_axis_;
  QPointF pressed_at_;
  QPointF last_at_;
  bool moved_ = false;
  Drag drag_;
  KeySet kept_keys_;
};

// Calls `visit` with the keys of `run` that are in view, a few pixels' worth at a time. So its cost depends on the
// view's width, and hardly on the track's size.
void ForEachCluster(const Track& track, KeyRun run, const TimeAxis& axis, double pixels,
                    absl::FunctionRef<void(KeyRun)> visit);

// The key that is nearest to `x`, if one is within reach of a click.
std::optional<size_t> KeyNear(const Track& track, const TimeAxis& axis, double x);

}  // namespace keyreel::editor
