#pragma once

#include "client/editor/panels/timeline/key_view.h"

namespace keyreel::editor {

// When each lane has keys and events.
class DopeSheet : public KeyView {
 public:
  using KeyView::KeyView;

 private:
  void PaintBackground(QPainter& painter) const override;
  void PaintContent(QPainter& painter) const override;
  Drag Grab(QPointF at, Qt::KeyboardModifiers modifiers) override;
  void AddKeysIn(const QRectF& box, KeySet& keys) const override;
  void DoubleClick(QPointF at) override;
  void ShowMenu(QPointF at) override;

  void PaintChanges(QPainter& painter, const Lane& lane, const QRectF& place) const;
  void PaintKeys(QPainter& painter, const Track& track, KeyRun run, double y, const QColor& colour) const;
  void PaintEvents(QPainter& painter, const Lane& lane, const QRectF& place) const;
  Drag GrabEvent(const Lane& lane, QPointF at);
  const Lane* LaneAt(QPointF at) const { return tracks().LaneAt(static_cast<int>(at.y()) - kRulerHeight); }
  QRectF PlaceOf(const TrackList::PlacedLane& lane) const {
    return QRect(0, kRulerHeight + lane.top, width(), lane.height);
  }
};

}  // namespace keyreel::editor
