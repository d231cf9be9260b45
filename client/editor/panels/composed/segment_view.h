#pragma once

#include <vector>

#include "client/editor/document/composing.h"
#include "client/editor/panels/timeline/time_view.h"
#include "core/edit/segment_edits.h"

namespace keyreel::editor {

// The tracks of a composite, a montage or a shot, under its sections and notifies. A child montage's are its parent's,
// and cannot be changed.
class SegmentView : public TimeView {
 public:
  // The lanes that are not tracks. kNewTrack is the empty one at the bottom.
  enum Lane { kSections = -1, kEvents = -2, kNewTrack = -3, kNoLane = -4 };

  SegmentView(Workspace& workspace, std::optional<TimeAxis>& zoomed);

  // `lane` is a Lane or the index of a track.
  QRectF PlaceOfLane(int lane) const;

 private:
  struct Item {
    PartPath path;
    int lane;
    int index;
    QRectF place;
  };

  bool HasContent() const override { return shown_.composition != nullptr; }
  double FitLength() const override;
  void Scroll(QWheelEvent& event) override;
  void PaintContent(QPainter& painter) const override;
  Drag Grab(QPointF at, Qt::KeyboardModifiers modifiers) override;
  void DoubleClick(QPointF at) override;
  void ShowMenu(QPointF at) override;

  void FollowDocument();
  bool read_only() const { return workspace().document.composition()->has_child_montage(); }
  int LaneAt(QPointF at) const;
  QString NameOfLane(int lane) const;
  // The last is on top.
  std::vector<Item> Items() const;
  std::optional<Item> ItemAt(QPointF at) const;
  void PaintSegment(QPainter& painter, const Item& item, bool selected) const;
  Drag DragOf(const Item& item, QPointF from, Qt::KeyboardModifiers modifiers);
  void JumpTo(int section);
  void Drop(const QString& id, int lane, double seconds);
  void AddSectionActions(QMenu& menu, int section);
  void AskNew(int lane, double seconds);

  // Without a composition while the document has no tracks.
  Bundle shown_;
  std::vector<std::vector<PlacedSegment>> places_;
  // From the top.
  std::vector<int> lanes_;
  int scrolled_ = 0;
};

}  // namespace keyreel::editor
