#pragma once

#include <QWidget>
#include <optional>

#include "client/editor/document/composing.h"

namespace keyreel::editor {

// The samples of a blend space or an aim offset on their axes, and the point that is previewed.
class BlendGrid : public QWidget {
 public:
  explicit BlendGrid(Workspace& workspace);

  // `y` is ignored with one axis.
  QPointF PlaceOf(double x, double y) const;
  // Each sample's, at the preview point.
  std::vector<double> Weights() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  // Null while the document is neither.
  const v1::BlendSpace* space() const;
  QRectF Area() const;
  // `divisions` snaps it to a grid of that many.
  QPointF ValueAt(QPointF at, int divisions) const;
  QPointF PreviewValue() const;
  std::optional<int> SampleAt(QPointF at) const;
  PartPath PathOf(int sample) const;
  void PaintAxes(QPainter& painter) const;
  void MovePreview(QPointF at);
  void AddSample(const QString& id, QPointF value);

  Workspace& workspace_;
  std::optional<int> dragged_;
  QPointF pressed_at_;
  bool previewing_ = false;
};

}  // namespace keyreel::editor
