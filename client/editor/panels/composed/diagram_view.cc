#include "client/editor/panels/composed/diagram_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"
#include "client/editor/viewport/overlay.h"
#include "core/model/text.h"

namespace keyreel::editor {
namespace {

constexpr double kReach = 10;
const QColor kActiveColour(110, 230, 130);

QPainterPath Curve(QPointF from, QPointF to) {
  QPainterPath path(from);
  const QPointF lead(std::max(30.0, std::abs(to.x() - from.x()) / 2), 0);
  path.cubicTo(from + lead, to - lead, to);
  return path;
}

std::optional<int> BoxAt(const Diagram& diagram, QPointF at) {
  for (int index = static_cast<int>(diagram.boxes.size()); index-- > 0;) {
    if (diagram.boxes[index].place.adjusted(-kReach, 0, kReach, 0).contains(at)) return index;
  }
  return std::nullopt;
}

QPointF LabelPlace(const QLineF& arrow) {
  const QLineF side = arrow.normalVector().unitVector();
  return arrow.center() + 11 * (side.p2() - side.p1());
}

}  // namespace

DiagramView::DiagramView(Workspace& workspace) : workspace_(workspace) {
  setMinimumSize(240, 110);
  setFocusPolicy(Qt::ClickFocus);
  const auto repaint = qOverload<>(&QWidget::update);
  connect(&workspace.document, &AssetDocument::Opened, this, &DiagramView::Fit);
  connect(&workspace.document, &AssetDocument::Changed, this, [this] {
    mistake_.clear();
    update();
  });
  connect(&workspace.document, &AssetDocument::SelectionChanged, this, repaint);
  connect(&workspace.stage, &Stage::TimeChanged, this, repaint);
  connect(&workspace, &Workspace::Told, this, [this](Severity severity, const QString& text) {
    if (severity == Severity::kError) mistake_ = text;
    update();
  });
}

QString DiagramView::MistakeOn(const std::string& name) const {
  const QString mark = "node " + Text(Quoted(name)) + ": ";
  return mistake_.contains(mark) ? mistake_.section(mark, 1) : QString();
}

void DiagramView::Fit() {
  chosen_.reset();
  update();
}

QTransform DiagramView::Mapping() const {
  if (doing_ == Doing::kMoving || doing_ == Doing::kJoining) return held_;
  if (chosen_) return *chosen_;
  QRectF all;
  for (const Box& box : CurrentDiagram().boxes) all |= box.place.adjusted(-24, -22, 24, 22);
  const double scale = all.isEmpty() ? 1 : std::min({width() / all.width(), height() / all.height(), 1.0});
  return QTransform()
      .translate(std::round(width() / 2.0 - scale * all.center().x()),
                 std::round(height() / 2.0 - scale * all.center().y()))
      .scale(scale, scale);
}

QLineF DiagramView::ArrowOf(const Diagram& diagram, const Wire& wire) {
  const QRectF& from = diagram.boxes[wire.from].place;
  const QRectF& to = diagram.boxes[wire.to].place;
  if (wire.from == wire.to) return {from.topLeft() + QPointF(30, -6), from.topRight() + QPointF(-30, -6)};
  // To one side, so that the way back has room.
  QLineF line(from.center(), to.center() + QPointF(0.01, 0));
  const QLineF side = line.normalVector().unitVector();
  line.translate(7 * (side.p2() - side.p1()));
  const double inside =
      std::min({(from.width() / 2 + 8) / std::abs(line.dx()), (from.height() / 2 + 8) / std::abs(line.dy()), 0.45});
  return {line.pointAt(inside), line.pointAt(1 - inside)};
}

void DiagramView::PaintWire(QPainter& painter, const Diagram& diagram, const Wire& wire) const {
  const Box& from = diagram.boxes[wire.from];
  painter.setBrush(Qt::NoBrush);
  if (wire.plug >= 0) {
    painter.setPen(QPen(from.weight > 0 ? kActiveColour : kDimColour, 1.3 + 1.7 * std::min(from.weight, 1.0)));
    return painter.drawPath(Curve(from.outlet(), diagram.boxes[wire.to].PlugAt(wire.plug)));
  }
  const QColor colour = wire.path == workspace_.document.selection().part ? kSelectedColour : kTextColour;
  const QLineF arrow = ArrowOf(diagram, wire);
  const QPointF along = (arrow.p2() - arrow.p1()) / arrow.length();
  const QPointF side(-along.y(), along.x());
  painter.setPen(QPen(colour, 1.5));
  painter.setBrush(colour);
  painter.drawLine(arrow);
  painter.drawPolygon(QPolygonF({arrow.p2(), arrow.p2() - 9 * along + 4 * side, arrow.p2() - 9 * along - 4 * side}));
  // A steep arrow's label goes wholly to its own side.
  const double across = fontMetrics().horizontalAdvance(wire.label);
  PaintLabel(painter, LabelPlace(arrow) + QPointF(across * (std::clamp(1.5 * along.y(), -1.0, 1.0) - 1) / 2, 4),
             wire.label, colour);
}

void DiagramView::PaintBox(QPainter& painter, const Box& box) const {
  const QString mistake = MistakeOn(box.name);
  const bool selected = !box.path.empty() && box.path == workspace_.document.selection().part;
  painter.setPen(Qt::NoPen);
  painter.setBrush(kHeadingColour);
  painter.drawRoundedRect(box.place, 4, 4);
  painter.setBrush(box.colour);
  painter.drawRoundedRect(QRectF(box.place.topLeft(), QSizeF(box.place.width(), 20)), 4, 4);
  painter.fillRect(QRectF(box.place.left(), box.place.top() + 18, box.place.width() * std::min(box.weight, 1.0), 3),
                   kActiveColour);
  painter.setBrush(Qt::NoBrush);
  painter.setPen(!mistake.isEmpty() ? QPen(kChangedColour, 3) : selected ? QPen(kSelectedColour, 2) : QPen(Qt::black));
  painter.drawRoundedRect(box.place, 4, 4);
  const auto write = [&](double top, double less, const QString& text, const QColor& colour,
                         Qt::Alignment side = Qt::AlignLeft) {
    const QRectF room(box.place.left() + 8, top, box.place.width() - 16 - less, 18);
    painter.setPen(colour);
    painter.drawText(room, side | Qt::AlignVCenter,
                     fontMetrics().elidedText(text.simplified(), Qt::ElideRight, static_cast<int>(room.width())));
  };
  write(box.place.top(), box.weight > 0 ? 36 : 0, Text(box.name), Qt::white);
  if (box.weight > 0)
    write(box.place.top(), 0, QString("%1%").arg(std::lround(100 * box.weight)), Qt::white, Qt::AlignRight);
  write(box.place.top() + 22, 0, box.subtitle, kDimColour);
  for (int plug = 0; plug < box.plugs.size(); ++plug) write(box.PlugAt(plug).y() - 9, 0, box.plugs[plug], kTextColour);
  painter.setPen(Qt::black);
  painter.setBrush(kTextColour);
  for (int plug = 0; plug < box.plugs.size(); ++plug) painter.drawEllipse(box.PlugAt(plug), 4.5, 4.5);
  if (!box.path.empty()) painter.drawEllipse(box.outlet(), 5.5, 5.5);
  if (mistake.isEmpty() && !box.idle) return;
  painter.setPen(mistake.isEmpty() ? kSelectedColour : kChangedColour);
  painter.drawText(QRectF(box.place.bottomLeft() + QPointF(0, 3), QSizeF(1.5 * box.place.width(), 120)),
                   Qt::TextWordWrap, mistake.isEmpty() ? "Not connected" : mistake);
}

void DiagramView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), kBaseColour);
  const Diagram diagram = CurrentDiagram();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setTransform(Mapping());
  // A transition's label goes over the boxes, and a connection's wire under them.
  for (const Wire& wire : diagram.wires) {
    if (wire.plug >= 0) PaintWire(painter, diagram, wire);
  }
  for (const Box& box : diagram.boxes) PaintBox(painter, box);
  for (const Wire& wire : diagram.wires) {
    if (wire.plug < 0) PaintWire(painter, diagram, wire);
  }
  if (doing_ != Doing::kJoining || box_ >= std::ssize(diagram.boxes)) return;
  painter.setPen(QPen(kSelectedColour, 2));
  painter.setBrush(Qt::NoBrush);
  painter.drawPath(Curve(diagram.boxes[box_].outlet(), held_.inverted().map(last_at_)));
}

std::optional<int> DiagramView::SelectAt(const Diagram& diagram, QPointF at) {
  const std::optional<int> box = BoxAt(diagram, at);
  PartPath part = box ? diagram.boxes[*box].path : "";
  double nearest = 1.5 * kReach;
  for (const Wire& wire : diagram.wires) {
    if (box || wire.plug >= 0) continue;
    const QLineF arrow = ArrowOf(diagram, wire);
    const double along =
        QPointF::dotProduct(at - arrow.p1(), arrow.p2() - arrow.p1()) / (arrow.length() * arrow.length());
    const double distance = QLineF(arrow.pointAt(std::clamp(along, 0.0, 1.0)), at).length();
    if (distance < nearest) part = wire.path;
    nearest = std::min(nearest, distance);
  }
  workspace_.document.Select({.part = part});
  return box;
}

void DiagramView::mousePressEvent(QMouseEvent* event) {
  if (doing_ != Doing::kNothing || event->button() == Qt::RightButton) return;
  held_ = Mapping();
  pressed_at_ = last_at_ = event->position();
  const Diagram diagram = CurrentDiagram();
  const QPointF at = held_.inverted().map(pressed_at_);
  const std::optional<int> box = event->button() == Qt::LeftButton ? SelectAt(diagram, at) : std::nullopt;
  doing_ = Doing::kPanning;
  if (!box || diagram.boxes[*box].path.empty()) return;
  box_ = *box;
  corner_ = diagram.boxes[box_].place.topLeft();
  doing_ = QLineF(diagram.boxes[box_].outlet(), at).length() <= kReach ? Doing::kJoining : Doing::kMoving;
  workspace_.document.BeginGesture();
}

void DiagramView::mouseMoveEvent(QMouseEvent* event) {
  last_at_ = event->position();
  const QPointF moved = last_at_ - pressed_at_;
  if (moved.manhattanLength() <= 3) return;
  if (doing_ == Doing::kPanning) chosen_ = held_ * QTransform::fromTranslate(moved.x(), moved.y());
  if (doing_ == Doing::kMoving && workspace_.document.in_gesture())
    MoveBox(box_, (corner_ + moved / held_.m11()).toPoint());
  update();
}

void DiagramView::mouseReleaseEvent(QMouseEvent* event) {
  const Doing done = std::exchange(doing_, Doing::kNothing);
  update();
  if (done != Doing::kJoining && done != Doing::kMoving) return;
  const Diagram diagram = CurrentDiagram();
  const QPointF at = held_.inverted().map(event->position());
  const std::optional<int> target = BoxAt(diagram, at);
  if (done == Doing::kJoining && workspace_.document.in_gesture() && target &&
      (event->position() - pressed_at_).manhattanLength() > 3) {
    const Box& box = diagram.boxes[*target];
    int plug = 0;
    while (plug + 1 < box.plugs.size() && at.y() > (box.PlugAt(plug).y() + box.PlugAt(plug + 1).y()) / 2) ++plug;
    Join(box_, *target, plug);
  }
  workspace_.document.EndGesture();
}

void DiagramView::mouseDoubleClickEvent(QMouseEvent* event) {
  const std::optional<int> box = BoxAt(CurrentDiagram(), Mapping().inverted().map(event->position()));
  box ? OpenBox(*box) : Fit();
}

void DiagramView::contextMenuEvent(QContextMenuEvent* event) {
  if (doing_ != Doing::kNothing) return;
  const QPointF at = Mapping().inverted().map(QPointF(event->pos()));
  SelectAt(CurrentDiagram(), at);
  ShowMenu(at, event->globalPos());
}

void DiagramView::wheelEvent(QWheelEvent* event) {
  if (doing_ != Doing::kNothing) return;
  const QTransform now = Mapping();
  const double factor = std::clamp(now.m11() * std::pow(1.15, event->angleDelta().y() / 120.0), 0.05, 2.0) / now.m11();
  const QPointF at = event->position();
  chosen_ = now * QTransform().translate(at.x(), at.y()).scale(factor, factor).translate(-at.x(), -at.y());
  update();
}

void DiagramView::keyPressEvent(QKeyEvent* event) {
  event->key() == Qt::Key_Escape ? workspace_.document.CancelGesture() : QWidget::keyPressEvent(event);
}

}  // namespace keyreel::editor
