#include "client/editor/viewport/camera.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/gtc/matrix_transform.hpp>

#include "keyreel/edit/static_mesh.h"

namespace keyreel::editor {
namespace {

const double kFieldOfView = glm::radians(32.0);

}  // namespace

Bounds BoundsOf(const Figure& figure) {
  glm::dvec3 low(std::numeric_limits<double>::infinity());
  glm::dvec3 high = -low;
  const auto add = [&](const glm::dvec3& point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  };
  for (const Figure& other : figure.company) {
    const Bounds bounds = BoundsOf(other);
    for (const double side : {-0.5, 0.5}) add(bounds.centre + side * bounds.radius);
  }
  if (const absl::StatusOr<Bundle> posed = MakeStaticMesh(*figure.character, figure.solved, figure.curves);
      posed.ok()) {
    for (const v1::MeshPart& part : posed->mesh->data().parts()) {
      const auto& numbers = part.geometry().positions();
      for (int at = 0; at < numbers.size(); at += 3) {
        add(figure.placement.position +
            figure.placement.basis * glm::dvec3(numbers[at], numbers[at + 1], numbers[at + 2]));
      }
    }
  } else {
    for (size_t joint = 0; joint < figure.own_joints; ++joint) add(figure.world[joint].position);
  }
  const double radius = glm::distance(low, high) / 2;
  if (!std::isfinite(radius)) return {};
  return {(low + high) / 2.0, radius > 1e-6 ? radius : 1};
}

glm::dmat3 Camera::Axes() const {
  return glm::mat3_cast(glm::angleAxis(glm::radians(yaw), glm::dvec3(0, 1, 0)) *
                        glm::angleAxis(glm::radians(-pitch), glm::dvec3(1, 0, 0)));
}

glm::dmat4 Camera::Matrix(double aspect) const {
  return glm::perspective(kFieldOfView, aspect, distance / 30, distance * 100) *
         glm::translate(glm::dmat4(1), {0, 0, -distance}) * glm::dmat4(glm::transpose(Axes()));
}

void Camera::Frame(const Bounds& bounds, double aspect) {
  target = bounds.centre;
  distance = 1.12 * bounds.radius / (std::tan(kFieldOfView / 2) * std::min(aspect * 1.2, 1.0));
}

void Camera::Orbit(QPointF pixels) {
  yaw -= pixels.x() * 0.4;
  pitch = std::clamp(pitch + pixels.y() * 0.4, -89.0, 89.0);
}

void Camera::Zoom(double steps) { distance = std::clamp(distance * std::pow(0.88, steps), 1e-4, 1e7); }

std::optional<QPointF> Projector::operator()(const glm::dvec3& point) const {
  const glm::dvec4 clip = matrix_ * glm::dvec4(point - camera_.target, 1);
  if (!(clip.w > camera_.distance / 30) || !std::isfinite(clip.x + clip.y)) return std::nullopt;
  return rect_.center() + QPointF(clip.x * rect_.width(), -clip.y * rect_.height()) / (2 * clip.w);
}

double Projector::PixelSize(const glm::dvec3& point) const {
  return glm::dot(camera_.Eye() - point, camera_.Axes()[2]) * 2 * std::tan(kFieldOfView / 2) / rect_.height();
}

glm::dvec3 Projector::Across(const glm::dvec3& point, QPointF pixels) const {
  return camera_.Axes() * glm::dvec3(pixels.x(), -pixels.y(), 0) * PixelSize(point);
}

}  // namespace keyreel::editor
