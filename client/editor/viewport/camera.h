#pragma once

#include <QPointF>
#include <QRectF>
#include <optional>

#include <glm/glm.hpp>

#include "client/editor/document/performer.h"

namespace keyreel::editor {

struct Bounds {
  glm::dvec3 centre{0, 1, 0};
  double radius = 1;
};

// A sphere around the figure's mesh, or around its joints if it has none, and its company.
Bounds BoundsOf(const Figure& figure);

// Looks at a target from a distance, with Y up.
struct Camera {
  glm::dvec3 target{0, 1, 0};
  double distance = 4;
  // Degrees.
  double yaw = 30;
  double pitch = 12;

  // Its right, its up and its back.
  glm::dmat3 Axes() const;
  glm::dvec3 Eye() const { return target + Axes()[2] * distance; }
  // From the world, measured from `target` so that floats stay exact far from the origin, to clip space.
  glm::dmat4 Matrix(double aspect) const;

  void Frame(const Bounds& bounds, double aspect);
  void Orbit(QPointF pixels);
  void Zoom(double steps);
};

// A camera's picture in one rectangle of a widget.
class Projector {
 public:
  Projector(const Camera& camera, const QRectF& rect)
      : camera_(camera), rect_(rect), matrix_(camera.Matrix(rect.width() / rect.height())) {}

  // Empty for a point behind the camera.
  std::optional<QPointF> operator()(const glm::dvec3& point) const;
  // The metres that a pixel covers at the depth of `point`.
  double PixelSize(const glm::dvec3& point) const;
  // The motion across the picture that takes `point` that many pixels.
  glm::dvec3 Across(const glm::dvec3& point, QPointF pixels) const;

  const Camera& camera() const { return camera_; }
  const QRectF& rect() const { return rect_; }

 private:
  Camera camera_;
  QRectF rect_;
  glm::dmat4 matrix_;
};

}  // namespace keyreel::editor
