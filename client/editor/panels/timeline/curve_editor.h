#pragma once

#include <vector>

#include "client/editor/panels/timeline/key_view.h"

namespace keyreel::editor {

// The values of the selected lanes against time, with their keys and tangents.
class CurveEditor : public KeyView {
 public:
  using KeyView::KeyView;

  // Where one number of a key is drawn.
  QPointF PlaceOfKey(const Track& track, size_t key, int part) const;
  // The same for the handle of its tangent.
  QPointF PlaceOfTangent(const Track& track, size_t key, int part, bool out) const;

 private:
  struct Shown {
    TrackId id;
    TrackPtr track;
    bool operator==(const Shown&) const = default;
  };

  struct Handle {
    Shown owner;
    size_t key;
    int part;
    bool out;
  };

  void PaintContent(QPainter& painter) const override;
  Drag Grab(QPointF at, Qt::KeyboardModifiers modifiers) override;
  void AddKeysIn(const QRectF& box, KeySet& keys) const override;
  void DoubleClick(QPointF at) override;
  void ShowMenu(QPointF at) override;

  std::vector<Shown> ShownTracks() const;
  // Those of the selected keys, unless there are too many.
  std::vector<Handle> Handles() const;
  void FitValues() const;
  double PixelsPerUnit() const;
  double Y(double value) const;
  void PaintScale(QPainter& painter) const;
  void PaintTrack(QPainter& painter, const Shown& shown) const;
  Drag DragKeys(const TrackId& id, int part, QPointF from);
  Drag DragTangent(const Handle& handle);

  // The range of values in view, and what it was fitted to.
  mutable std::vector<Shown> fitted_;
  mutable double low_ = -1;
  mutable double high_ = 1;
};

}  // namespace keyreel::editor
