#include "client/editor/viewport/overlay.h"

#include <QRegion>
#include <array>

#include "client/editor/document/text.h"

namespace keyreel::editor {

void PaintLabel(QPainter& painter, QPointF baseline, const QString& text, const QColor& colour) {
  painter.setPen(QColor(0, 0, 0, 200));
  for (const QPointF shift : {QPointF(1, 1), QPointF(-1, 0)}) painter.drawText(baseline + shift, text);
  painter.setPen(colour);
  painter.drawText(baseline, text);
}

void PaintJoints(QPainter& painter, const Projector& projector, const Figure& figure, const JointMarks& marks) {
  const std::vector<Joint>& joints = figure.skeleton().joints;
  const auto colour_of = [&](size_t joint) -> std::optional<QColor> {
    if (joints[joint].name == marks.selected) return kSelectedColour;
    if (marks.changed.contains(joints[joint].name)) return kChangedColour;
    return std::nullopt;
  };
  std::vector<std::optional<QPointF>> places;
  places.reserve(joints.size());
  for (const WorldTransform& world : figure.world) places.push_back(projector(world.position));
  for (size_t joint = 0; joint < figure.own_joints; ++joint) {
    if (!places[joint]) continue;
    if (const int parent = joints[joint].parent; parent != Joint::kNoParent && places[parent]) {
      const std::optional<QColor> marked = colour_of(parent);
      painter.setPen(QPen(marked.value_or(marks.colour), marked ? 2.5 : 1.2));
      if (marked || marks.bones) painter.drawLine(*places[parent], *places[joint]);
    }
    const std::optional<QColor> marked = colour_of(joint);
    painter.setPen(Qt::NoPen);
    painter.setBrush(marked.value_or(marks.colour));
    if (marked || marks.bones) painter.drawEllipse(*places[joint], marked ? 4 : 2.2, marked ? 4 : 2.2);
  }
  // A name that would cover another is left out until the camera comes closer. The selected one goes first.
  QRegion taken;
  for (const bool selected : {true, false}) {
    for (size_t joint = 0; joint < joints.size() && (selected || marks.names); ++joint) {
      if (!places[joint] || (joints[joint].name == marks.selected) != selected) continue;
      if (!projector.rect().contains(*places[joint])) continue;
      const QString name = Text(joints[joint].name);
      const QPointF baseline = *places[joint] + QPointF(8, -6);
      const QRect box = painter.fontMetrics().boundingRect(name).translated(baseline.toPoint());
      if (taken.intersects(box)) continue;
      taken += box;
      PaintLabel(painter, baseline, name, colour_of(joint).value_or(QColor(225, 230, 238)));
    }
  }
}

void PaintControls(QPainter& painter, const Projector& projector, const Figure& figure, const std::string& selected) {
  const std::vector<Joint>& joints = figure.skeleton().joints;
  if (figure.own_joints == joints.size()) return;
  const auto pen = [&](size_t joint, const QColor& colour, double width) {
    painter.setPen(QPen(joints[joint].name == selected ? kSelectedColour : colour, width));
    return projector(figure.world[joint].position);
  };
  painter.setBrush(Qt::NoBrush);
  for (size_t joint = 0; joint < figure.own_joints; ++joint) {
    if (const std::optional<QPointF> at = pen(joint, QColor(235, 225, 130, 170), 1)) painter.drawEllipse(*at, 5, 5);
  }
  const LimbSolver solver(figure.skeleton());
  for (const LimbSolver::Chain& limb : solver.chains()) {
    const QColor colour = limb.name.starts_with("Right") ? QColor(255, 110, 130) : QColor(90, 170, 255);
    if (const std::optional<QPointF> at = pen(limb.target, colour, 2))
      painter.drawRect(QRectF(*at - QPointF(9, 9), QSizeF(18, 18)));
    const std::optional<QPointF> pole = pen(limb.pole, colour, 2);
    const std::optional<QPointF> knee = projector(figure.world[limb.lower].position);
    if (!pole || !knee) continue;
    painter.drawPolygon(QPolygonF({*pole + QPointF(0, -7), *pole + QPointF(6, 5), *pole + QPointF(-6, 5)}));
    painter.setPen(QPen(colour, 1, Qt::DotLine));
    painter.drawLine(*knee, *pole);
  }
}

std::optional<WorldTransform> PlaceSocket(const Figure& figure, const Socket& socket) {
  const int joint = figure.FindJoint(socket.joint);
  if (joint == Joint::kNoParent) return std::nullopt;
  return Attach(figure.world[joint], socket.offset);
}

void PaintSockets(QPainter& painter, const Projector& projector, const Figure& figure,
                  const std::vector<Socket>& sockets, const std::string& selected) {
  for (const Socket& socket : sockets) {
    const std::optional<WorldTransform> world = PlaceSocket(figure, socket);
    const std::optional<QPointF> at = world ? projector(world->position) : std::nullopt;
    if (!at) continue;
    const QColor colour = socket.name == selected ? kSelectedColour : kSocketColour;
    painter.setPen(QPen(colour, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawPolygon(
        QPolygonF({*at + QPointF(0, -6), *at + QPointF(6, 0), *at + QPointF(0, 6), *at + QPointF(-6, 0)}));
    if (socket.name == selected) PaintLabel(painter, *at + QPointF(9, 14), Text(socket.name), colour);
  }
}

void PaintPath(QPainter& painter, const Projector& projector, const std::vector<glm::dvec3>& path) {
  for (const double height : {0.0, 1.0}) {
    QList<QLineF> lines;
    std::optional<QPointF> last;
    for (const glm::dvec3& point : path) {
      const std::optional<QPointF> next = projector(point * glm::dvec3(1, height, 1));
      if (last && next) lines.append({*last, *next});
      last = next;
    }
    painter.setPen(QPen(QColor(90, 200, 255, height == 0 ? 70 : 190), 1.5, Qt::SolidLine, Qt::FlatCap));
    painter.drawLines(lines);
  }
}

void PaintAxes(QPainter& painter, const Projector& projector) {
  const std::array colours = {QColor(240, 84, 84), QColor(120, 210, 90), QColor(84, 150, 255)};
  const QPointF centre = projector.rect().bottomLeft() + QPointF(34, -30);
  const glm::dmat3 seen = glm::transpose(projector.camera().Axes());
  for (int axis = 0; axis < 3; ++axis) {
    const QPointF direction(seen[axis].x, -seen[axis].y);
    painter.setPen(QPen(colours[axis], 1.5));
    painter.drawLine(centre, centre + 17 * direction);
    painter.drawText(centre + 25 * direction + QPointF(-4, 4), QChar('X' + axis));
  }
}

}  // namespace keyreel::editor
