#include "client/editor/viewport/gizmo.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace keyreel::editor {
namespace {

constexpr double kPixels = 70;
constexpr double kGrabPixels = 7;
constexpr int kRingPieces = 64;
constexpr double kRingStep = 2 * std::numbers::pi / kRingPieces;
const std::array kColours = {QColor(240, 84, 84), QColor(120, 210, 90), QColor(84, 150, 255), QColor(230, 230, 230)};
const QColor kLit(255, 215, 70);

// How far along `line` the nearest point to `point` is, where 1 is its end.
double Along(const QLineF& line, QPointF point) {
  const QPointF direction = line.p2() - line.p1();
  return QPointF::dotProduct(point - line.p1(), direction) / std::max(QPointF::dotProduct(direction, direction), 1e-9);
}

double Distance(const QLineF& line, QPointF point) {
  return QLineF(line.pointAt(std::clamp(Along(line, point), 0.0, 1.0)), point).length();
}

}  // namespace

Gizmo::Gizmo(const Projector& projector, Mode mode, bool own_axes, const WorldTransform& parent, const Transform& local,
             const WorldTransform& world)
    : projector_(projector),
      mode_(mode),
      parent_(parent),
      local_(local),
      origin_(world.position),
      axes_(own_axes || mode == Mode::kScale ? glm::mat3_cast(world.rotation) : glm::dmat3(1)),
      size_(kPixels * projector.PixelSize(origin_)) {}

glm::dvec3 Gizmo::OnRing(int axis, double angle) const {
  return origin_ + size_ * (axes_[(axis + 1) % 3] * std::cos(angle) + axes_[(axis + 2) % 3] * std::sin(angle));
}

QList<QLineF> Gizmo::Outline(int axis) const {
  QList<QLineF> lines;
  const auto add = [&](const glm::dvec3& from, const glm::dvec3& to) {
    const std::optional<QPointF> start = projector_(from);
    const std::optional<QPointF> end = projector_(to);
    if (start && end) lines.append({*start, *end});
  };
  if (mode_ != Mode::kRotate) {
    add(origin_, origin_ + size_ * axes_[axis]);
    // Seen end on, the smallest drag would send it far away.
    if (!lines.isEmpty() && lines.front().length() < 2 * kGrabPixels) lines.clear();
    return lines;
  }
  const glm::dvec3 to_eye = glm::normalize(projector_.camera().Eye() - origin_);
  for (int piece = 0; piece < kRingPieces; ++piece) {
    const glm::dvec3 start = OnRing(axis, piece * kRingStep);
    if (glm::dot(start - origin_, to_eye) > -0.3 * size_) add(start, OnRing(axis, (piece + 1) * kRingStep));
  }
  return lines;
}

void Gizmo::Paint(QPainter& painter, std::optional<int> lit) const {
  const std::optional<QPointF> centre = projector_(origin_);
  if (!centre) return;
  for (int axis = 0; axis < 3; ++axis) {
    const QColor colour = lit == axis ? kLit : kColours[axis];
    const QList<QLineF> lines = Outline(axis);
    painter.setPen(QPen(colour, 2.5, Qt::SolidLine, Qt::RoundCap));
    painter.setBrush(colour);
    painter.drawLines(lines);
    if (lines.isEmpty() || mode_ == Mode::kRotate) continue;
    const QPointF tip = lines.front().p2();
    const QPointF along = (tip - *centre) / lines.front().length();
    const QPointF side(-along.y(), along.x());
    if (mode_ == Mode::kMove) {
      painter.drawPolygon(QPolygonF({tip + 4 * along, tip - 6 * along + 3 * side, tip - 6 * along - 3 * side}));
    } else {
      painter.drawRect(QRectF(tip - QPointF(3, 3), QSizeF(6, 6)));
    }
  }
  if (mode_ == Mode::kRotate) return;
  painter.setPen(QPen(lit == kCentre ? kLit : kColours[kCentre], 1.5));
  painter.setBrush(Qt::NoBrush);
  painter.drawEllipse(*centre, kGrabPixels, kGrabPixels);
}

std::optional<int> Gizmo::HandleAt(QPointF point) const {
  const std::optional<QPointF> centre = projector_(origin_);
  if (!centre) return std::nullopt;
  if (mode_ != Mode::kRotate && QLineF(*centre, point).length() <= kGrabPixels + 1) return kCentre;
  std::optional<int> handle;
  double nearest = kGrabPixels;
  for (int axis = 0; axis < 3; ++axis) {
    for (const QLineF& line : Outline(axis)) {
      if (Distance(line, point) >= nearest) continue;
      nearest = Distance(line, point);
      handle = axis;
    }
  }
  return handle;
}

// The ring is pulled along its tangent where it was grabbed, which works however it is seen.
double Gizmo::TurnedBy(int axis, QPointF from, QPointF to) const {
  const QList<QLineF> lines = Outline(axis);
  const auto grabbed = std::min_element(lines.begin(), lines.end(), [&](const QLineF& a, const QLineF& b) {
    return Distance(a, from) < Distance(b, from);
  });
  if (grabbed == lines.end() || grabbed->length() == 0) return 0;
  return QPointF::dotProduct(to - from, grabbed->p2() - grabbed->p1()) / grabbed->length() / kPixels;
}

Transform Gizmo::Dragged(int handle, QPointF from, QPointF to) const {
  Transform local = local_;
  if (mode_ == Mode::kRotate) {
    const glm::dvec3 axis = glm::conjugate(parent_.rotation) * axes_[handle];
    local.rotation = glm::quat(glm::angleAxis(TurnedBy(handle, from, to), axis) * glm::dquat(local.rotation));
    return local;
  }
  const QList<QLineF> line = handle == kCentre ? QList<QLineF>() : Outline(handle);
  const double pulled = line.isEmpty() ? (to.x() - from.x()) / kPixels : Along(line[0], to) - Along(line[0], from);
  if (mode_ == Mode::kScale) {
    const auto factor = static_cast<float>(std::max(1 + pulled, 0.01));
    for (int axis = 0; axis < 3; ++axis) local.scale[axis] *= handle == kCentre || handle == axis ? factor : 1;
  } else if (std::isnormal(glm::determinant(parent_.basis))) {
    const glm::dvec3 move = handle == kCentre ? projector_.Across(origin_, to - from) : axes_[handle] * size_ * pulled;
    local.translation += glm::vec3(glm::inverse(parent_.basis) * move);
  }
  return local;
}

}  // namespace keyreel::editor
