#pragma once

#include <QPainter>
#include <QPolygonF>
#include <optional>

#include "client/editor/viewport/camera.h"

namespace keyreel::editor {

// The handles that move, turn or scale one joint or socket, as they are seen at one moment.
class Gizmo {
 public:
  enum class Mode { kMove, kRotate, kScale };
  // Handles 0 to 2 are the axes. This one moves across the picture, or scales all three.
  static constexpr int kCentre = 3;

  // For what is at `local` under `parent`, and so at `world`. Scaling is always along its own axes.
  Gizmo(const Projector& projector, Mode mode, bool own_axes, const WorldTransform& parent, const Transform& local,
        const WorldTransform& world);

  void Paint(QPainter& painter, std::optional<int> lit) const;
  std::optional<int> HandleAt(QPointF point) const;

  // The local transform after a handle is dragged. Only the mode's own part of it changes.
  Transform Dragged(int handle, QPointF from, QPointF to) const;

 private:
  // An axis as a line, or the near side of its ring as several. Empty if it is out of sight.
  QList<QLineF> Outline(int axis) const;
  glm::dvec3 OnRing(int axis, double angle) const;
  double TurnedBy(int axis, QPointF from, QPointF to) const;

  Projector projector_;
  Mode mode_;
  WorldTransform parent_;
  Transform local_;
  glm::dvec3 origin_;
  glm::dmat3 axes_;
  // In metres.
  double size_;
};

}  // namespace keyreel::editor
