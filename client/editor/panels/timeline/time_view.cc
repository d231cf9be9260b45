#include "client/editor/panels/timeline/time_view.h"

#include <QMouseEvent>
#include <cmath>

#include "client/editor/panels/theme.h"

namespace keyreel::editor {
namespace {

constexpr double kLabelPixels = 64;
const QColor kPlayheadColour(255, 84, 84);

// The first of 1, 2, 5, 10 and so on that is at least `least`.
int64_t RoundStep(double least) {
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t step : {power, 2 * power, 5 * power}) {
      if (static_cast<double>(step) >= least || power > 1'000'000'000'000) return step;
    }
  }
}

}  // namespace

TimeView::TimeView(Workspace& workspace, std::optional<TimeAxis>& zoomed, int gutter)
    : workspace_(workspace), gutter_(gutter), zoomed_(zoomed) {
  setMinimumSize(160, 70);
  setFocusPolicy(Qt::ClickFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  const auto repaint = qOverload<>(&QWidget::update);
  connect(&workspace.document, &AssetDocument::Opened, this, &TimeView::ZoomToFit);
  connect(&workspace.document, &AssetDocument::Changed, this, repaint);
  connect(&workspace.document, &AssetDocument::SelectionChanged, this, repaint);
  connect(&workspace.stage, &Stage::TimeChanged, this, &TimeView::FollowPlayhead);
}

TimeAxis TimeView::axis() const {
  if (doing_ == Doing::kDragging) return pressed_axis_;
  const double length = FitLength();
  TimeAxis axis = zoomed_.value_or(TimeAxis{0, length > 0 ? length : 1});
  axis.width = width();
  axis.gutter = gutter_;
  return axis;
}

void TimeView::Show(double start, double span) {
  const double length = workspace_.stage.length();
  start = std::clamp(start, -span / 2, std::max(0.0, length - span / 2));
  zoomed_ = TimeAxis{start, start + span};
  update();
}

void TimeView::Zoom(double factor, double seconds) {
  const TimeAxis now = axis();
  const double shortest = workspace_.stage.frame_rate().Seconds(2);
  const double span =
      std::clamp((now.end - now.start) / factor, shortest, std::max(2 * workspace_.stage.length(), 10 * shortest));
  Show(seconds - (seconds - now.start) * span / (now.end - now.start), span);
}

void TimeView::ZoomToFit() {
  zoomed_.reset();
  update();
}

void TimeView::FollowPlayhead() {
  const double time = workspace_.stage.time();
  if (zoomed_ && isVisible() && doing_ == Doing::kNothing && (time < zoomed_->start || time > zoomed_->end)) {
    const double span = zoomed_->end - zoomed_->start;
    Show(time - span / 10, span);
  }
  update();
}

void TimeView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), kBaseColour);
  if (!workspace_.document.is_open()) return;
  PaintBackground(painter);
  PaintRuler(painter);
  painter.save();
  painter.setClipRect(0, kRulerHeight, width(), height());
  if (HasContent()) {
    PaintContent(painter);
  } else {
    painter.setPen(kDimColour);
    painter.drawText(rect(), Qt::AlignCenter, "This has no motion. File > New Clip starts one on it.");
  }
  painter.restore();
  if (doing_ == Doing::kBoxing && moved_) {
    painter.setPen(kAccentColour);
    painter.setBrush(QColor(76, 154, 255, 40));
    painter.drawRect(QRectF(pressed_at_, last_at_).normalized());
  }
  PaintPlayhead(painter);
}

void TimeView::PaintRuler(QPainter& painter) const {
  const Stage& stage = workspace_.stage;
  const TimeAxis view = axis();
  const QColor outside(0, 0, 0, 90);
  const auto clamped = [&](double seconds) { return std::clamp(view.X(seconds), 0.0, view.width); };
  painter.fillRect(QRectF(0, 0, clamped(0), height()), outside);
  painter.fillRect(QRectF(clamped(stage.length()), 0, width(), height()), outside);
  painter.fillRect(0, 0, width(), kRulerHeight, kHeadingColour);
  const double frame_pixels = view.PixelsPerSecond() / stage.frame_rate().PerSecond();
  const int64_t labelled = RoundStep(kLabelPixels / frame_pixels);
  const int64_t ticked = labelled % 5 == 0 ? labelled / 5 : 1;
  const int64_t last = stage.FrameAt(view.Seconds(width()));
  for (int64_t frame = (stage.FrameAt(view.Seconds(0)) / labelled - 1) * labelled; frame <= last; frame += ticked) {
    const auto x = static_cast<int>(std::lround(view.X(stage.TimeOfFrame(frame))));
    if (x < gutter_) continue;
    const bool major = frame % labelled == 0;
    painter.fillRect(x, kRulerHeight - (major ? 14 : 4), 1, major ? 14 : 4, kDimColour);
    if (!major) continue;
    painter.fillRect(x, kRulerHeight, 1, height(), QColor(255, 255, 255, 16));
    const QString text = QString::number(frame);
    const QRect label(x + 4, 0, fontMetrics().horizontalAdvance(text), kRulerHeight - 2);
    if (label.right() >= width() || PlayheadFlag().intersects(label)) continue;
    painter.setPen(kDimColour);
    painter.drawText(label, Qt::AlignVCenter, text);
  }
}

QRectF TimeView::PlayheadFlag() const {
  const Stage& stage = workspace_.stage;
  const double across = fontMetrics().horizontalAdvance(QString::number(stage.FrameAt(stage.time()))) + 10;
  return {std::clamp(std::round(axis().X(stage.time())) - across / 2, 0.0, width() - across), 3, across,
          kRulerHeight - 8};
}

void TimeView::PaintPlayhead(QPainter& painter) const {
  const Stage& stage = workspace_.stage;
  const double x = std::round(axis().X(stage.time()));
  if (x < gutter_ || x > width()) return;
  painter.fillRect(QRectF(x, 3, 1, height()), kPlayheadColour);
  const QRectF flag = PlayheadFlag();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(kPlayheadColour.darker(125));
  painter.drawRoundedRect(flag, 3, 3);
  painter.setPen(Qt::white);
  painter.drawText(flag, Qt::AlignCenter, QString::number(stage.FrameAt(stage.time())));
}

double TimeView::FrameTimeAt(QPointF at) const {
  return std::clamp(workspace_.stage.NearestFrameTime(axis().Seconds(at.x())), 0.0, workspace_.stage.length());
}

void TimeView::mousePressEvent(QMouseEvent* event) {
  AssetDocument& document = workspace_.document;
  if (doing_ != Doing::kNothing || !document.is_open()) return;
  pressed_at_ = last_at_ = event->position();
  pressed_axis_ = axis();
  moved_ = false;
  if (event->button() == Qt::MiddleButton) doing_ = Doing::kPanning;
  if (event->button() != Qt::LeftButton) return;
  if (pressed_at_.y() < kRulerHeight || !HasContent()) {
    doing_ = Doing::kScrubbing;
    workspace_.stage.SetPlaying(false);
    return workspace_.stage.Seek(FrameTimeAt(pressed_at_));
  }
  document.BeginGesture();
  drag_ = Grab(pressed_at_, event->modifiers());
  doing_ = Doing::kDragging;
  if (drag_) return;
  drag_ = GrabBackground(pressed_at_, event->modifiers());
  if (drag_) doing_ = Doing::kBoxing;
}

void TimeView::mouseMoveEvent(QMouseEvent* event) {
  AssetDocument& document = workspace_.document;
  last_at_ = event->position();
  moved_ = moved_ || (last_at_ - pressed_at_).manhattanLength() > 3;
  if (doing_ == Doing::kScrubbing) workspace_.stage.Seek(FrameTimeAt(last_at_));
  if (doing_ == Doing::kPanning) {
    Show(pressed_axis_.start - (last_at_ - pressed_at_).x() / pressed_axis_.PixelsPerSecond(),
         pressed_axis_.end - pressed_axis_.start);
  }
  if (!moved_ || !drag_ || !document.in_gesture()) return;
  workspace_.Report(drag_(last_at_, event->modifiers()));
  update();
}

void TimeView::mouseReleaseEvent(QMouseEvent* event) {
  if (event->buttons().testAnyFlags(Qt::LeftButton | Qt::MiddleButton)) return;
  if (doing_ == Doing::kDragging || doing_ == Doing::kBoxing) workspace_.document.EndGesture();
  doing_ = Doing::kNothing;
  drag_ = nullptr;
  update();
}

void TimeView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || event->position().y() < kRulerHeight || !HasContent()) {
    return mousePressEvent(event);
  }
  DoubleClick(event->position());
}

void TimeView::contextMenuEvent(QContextMenuEvent* event) {
  if (doing_ == Doing::kNothing && HasContent()) ShowMenu(event->pos());
}

void TimeView::wheelEvent(QWheelEvent* event) {
  if (doing_ != Doing::kNothing) return;
  const QPoint turned = event->angleDelta();
  const TimeAxis now = axis();
  if (event->modifiers().testFlag(Qt::ControlModifier) || event->position().y() < kRulerHeight) {
    Zoom(std::pow(1.25, turned.y() / 120.0), now.Seconds(event->position().x()));
  } else if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(turned.x()) > std::abs(turned.y())) {
    Show(now.start - (turned.x() + turned.y()) / now.PixelsPerSecond() / 2, now.end - now.start);
  } else {
    Scroll(*event);
  }
}

void TimeView::keyPressEvent(QKeyEvent* event) {
  Stage& stage = workspace_.stage;
  switch (event->key()) {
    case Qt::Key_Left:
      return stage.StepFrames(-1);
    case Qt::Key_Right:
      return stage.StepFrames(1);
    case Qt::Key_Home:
      return stage.Seek(0);
    case Qt::Key_End:
      return stage.Seek(stage.length());
    case Qt::Key_Escape:
      return workspace_.document.in_gesture() ? workspace_.document.CancelGesture() : workspace_.document.Select({});
    default:
      QWidget::keyPressEvent(event);
  }
}

}  // namespace keyreel::editor
