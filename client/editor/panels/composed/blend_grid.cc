#include "client/editor/panels/composed/blend_grid.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "client/editor/document/commands.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/composed/asset_drop.h"
#include "client/editor/panels/form.h"
#include "client/editor/panels/library/asset_picker.h"
#include "client/editor/panels/theme.h"
#include "client/editor/viewport/overlay.h"
#include "core/model/reference_walk.h"
#include "core/playback/blend_weights.h"

namespace keyreel::editor {
namespace {

constexpr int kLines = 4;
constexpr int kSnap = 20;
constexpr int kFine = 1000;
const QColor kPreviewColour(110, 230, 130);

v1::BlendSpace& SpaceToEdit(v1::Composition& asset) {
  return asset.has_aim_offset() ? *asset.mutable_aim_offset() : *asset.mutable_blend_space();
}

void Put(QPointF value, const v1::BlendSpace& space, v1::BlendSample& sample) {
  sample.set_x(value.x());
  if (space.axes_size() > 1) sample.set_y(value.y());
}

}  // namespace

BlendGrid::BlendGrid(Workspace& workspace) : workspace_(workspace) {
  setMinimumSize(240, 110);
  setFocusPolicy(Qt::ClickFocus);
  const auto repaint = qOverload<>(&QWidget::update);
  connect(&workspace.document, &AssetDocument::Changed, this, repaint);
  connect(&workspace.document, &AssetDocument::SelectionChanged, this, repaint);
  connect(&workspace.stage, &Stage::ParameterChanged, this, repaint);
  AcceptAssets(*this, [this](const QString& id, QPointF at) {
    if (space() != nullptr) AddSample(id, ValueAt(at, kSnap));
  });
}

const v1::BlendSpace* BlendGrid::space() const {
  const v1::Composition* asset = workspace_.document.composition();
  if (asset == nullptr || (!asset->has_aim_offset() && !asset->has_blend_space())) return nullptr;
  return asset->has_aim_offset() ? &asset->aim_offset() : &asset->blend_space();
}

PartPath BlendGrid::PathOf(int sample) const {
  return absl::StrCat(workspace_.document.composition()->has_aim_offset() ? "aim_offset" : "blend_space", ".samples.",
                      sample);
}

QRectF BlendGrid::Area() const { return QRectF(rect()).adjusted(64, 24, -28, -38); }

QPointF BlendGrid::PlaceOf(double x, double y) const {
  const auto share = [&](int axis, double value) {
    return (value - space()->axes(axis).min()) / (space()->axes(axis).max() - space()->axes(axis).min());
  };
  return Area().bottomLeft() +
         QPointF(Area().width() * share(0, x), -Area().height() * (space()->axes_size() > 1 ? share(1, y) : 0.5));
}

QPointF BlendGrid::ValueAt(QPointF at, int divisions) const {
  const auto value = [&](const v1::BlendAxis& axis, double share) {
    return axis.min() + (axis.max() - axis.min()) * std::round(std::clamp(share, 0.0, 1.0) * divisions) / divisions;
  };
  return {std::min(value(space()->axes(0), (at.x() - Area().left()) / Area().width()), space()->axes(0).max()),
          std::min(value(*space()->axes().rbegin(), (Area().bottom() - at.y()) / Area().height()),
                   space()->axes().rbegin()->max())};
}

QPointF BlendGrid::PreviewValue() const {
  const Player& player = workspace_.stage.performer()->player();
  const auto value = [&](const v1::BlendAxis& axis) {
    const auto found = std::ranges::find(player.parameter_names(), axis.name());
    return found == player.parameter_names().end() ? axis.min()
                                                   : player.parameter(found - player.parameter_names().begin());
  };
  return {value(space()->axes(0)), value(*space()->axes().rbegin())};
}

std::vector<double> BlendGrid::Weights() const {
  std::vector<double> weights(space()->samples_size());
  for (const playback::Share& share : playback::BlendWeights(*space()).At(PreviewValue().x(), PreviewValue().y()))
    weights[share.sample] = share.weight;
  return weights;
}

std::optional<int> BlendGrid::SampleAt(QPointF at) const {
  for (int index = 0; index < space()->samples_size(); ++index) {
    if (QLineF(PlaceOf(space()->samples(index).x(), space()->samples(index).y()), at).length() <= 9) return index;
  }
  return std::nullopt;
}

void BlendGrid::PaintAxes(QPainter& painter) const {
  const QRectF area = Area();
  const bool flat = space()->axes_size() == 1;
  const v1::BlendAxis& across = space()->axes(0);
  const v1::BlendAxis& up = *space()->axes().rbegin();
  const QColor faint(255, 255, 255, 24);
  painter.setPen(kDimColour);
  for (int line = 0; line <= kLines; ++line) {
    const double share = static_cast<double>(line) / kLines;
    const double x = std::round(area.left() + area.width() * share);
    const double y = std::round(area.bottom() - area.height() * share);
    painter.fillRect(QRectF(x, area.top(), 1, area.height()), faint);
    painter.drawText(QRectF(x - 40, area.bottom() + 6, 80, 16), Qt::AlignCenter,
                     Number(std::lerp(across.min(), across.max(), share)));
    if (!flat || 2 * line == kLines) painter.fillRect(QRectF(area.left(), y, area.width(), 1), faint);
    if (!flat)
      painter.drawText(QRectF(16, y - 8, 40, 16), Qt::AlignRight | Qt::AlignVCenter,
                       Number(std::lerp(up.min(), up.max(), share)));
  }
  painter.setPen(kTextColour);
  painter.drawText(QRectF(area.left(), height() - 18, area.width(), 16), Qt::AlignCenter, Text(across.name()));
  if (flat) return;
  painter.save();
  painter.rotate(-90);
  painter.drawText(QRectF(-area.bottom(), 2, area.height(), 16), Qt::AlignCenter, Text(up.name()));
  painter.restore();
}

void BlendGrid::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), kBaseColour);
  if (space() == nullptr) return;
  PaintAxes(painter);
  painter.setRenderHint(QPainter::Antialiasing);
  const auto place = [this](int sample) { return PlaceOf(space()->samples(sample).x(), space()->samples(sample).y()); };
  const std::vector<double> weights = Weights();
  const playback::BlendWeights mesh(*space());
  painter.setPen(QColor(150, 170, 200, 150));
  for (const auto& corners : mesh.triangles()) {
    const bool holds = std::ranges::all_of(corners, [&](int sample) { return weights[sample] > 0; });
    painter.setBrush(QColor(110, 160, 230, holds ? 55 : 18));
    painter.drawPolygon(QPolygonF({place(corners[0]), place(corners[1]), place(corners[2])}));
  }
  QPointF preview = PlaceOf(PreviewValue().x(), PreviewValue().y());
  preview = {std::clamp(preview.x(), Area().left(), Area().right()),
             std::clamp(preview.y(), Area().top(), Area().bottom())};
  for (int sample = 0; sample < space()->samples_size(); ++sample) {
    const QColor colour = workspace_.document.selection().part == PathOf(sample) ? kSelectedColour : kTextColour;
    painter.setPen(QPen(kPreviewColour, 1, Qt::DotLine));
    if (weights[sample] > 0) painter.drawLine(preview, place(sample));
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(110, 230, 130, 70));
    painter.drawEllipse(place(sample), 6 + 9 * weights[sample], 6 + 9 * weights[sample]);
    painter.setBrush(colour);
    painter.drawEllipse(place(sample), 5.5, 5.5);
    const QString text =
        Text(Describe(space()->samples(sample).clip(), workspace_.document.bundle().dependencies)).section('/', -1) +
        (weights[sample] > 0 ? QString("  %1%").arg(std::lround(100 * weights[sample])) : "");
    const double across = fontMetrics().horizontalAdvance(text);
    PaintLabel(painter,
               {std::max(Area().left() + 4, std::min(place(sample).x() - across / 2, width() - across - 4)),
                place(sample).y() - 10},
               text, colour);
  }
  painter.setPen(QPen(kPreviewColour, 2));
  painter.drawLines({QLineF(preview - QPointF(6, 6), preview + QPointF(6, 6)),
                     QLineF(preview - QPointF(6, -6), preview + QPointF(6, -6))});
  if (space()->samples_size() > 1) return;
  painter.setPen(kDimColour);
  painter.drawText(Area().adjusted(0, 0, 0, -Area().height() / 2), Qt::AlignCenter,
                   "Drop clips here from the browser.");
}

void BlendGrid::MovePreview(QPointF at) {
  const QPointF value = ValueAt(at, kFine);
  workspace_.stage.SetParameter(space()->axes(0).name(), value.x());
  if (space()->axes_size() > 1) workspace_.stage.SetParameter(space()->axes(1).name(), value.y());
}

void BlendGrid::mousePressEvent(QMouseEvent* event) {
  if (space() == nullptr || event->button() != Qt::LeftButton) return;
  pressed_at_ = event->position();
  dragged_ = SampleAt(pressed_at_);
  previewing_ = !dragged_;
  if (previewing_) return MovePreview(pressed_at_);
  workspace_.document.Select({.part = PathOf(*dragged_)});
  workspace_.document.BeginGesture();
}

void BlendGrid::mouseMoveEvent(QMouseEvent* event) {
  if (space() == nullptr) return;
  if (previewing_) return MovePreview(event->position());
  if (!dragged_ || !workspace_.document.in_gesture() || (event->position() - pressed_at_).manhattanLength() <= 3)
    return;
  const QPointF value = ValueAt(event->position(), event->modifiers().testFlag(Qt::ShiftModifier) ? kFine : kSnap);
  // It waits where it was while the mouse is over another sample.
  EditComposition(workspace_.document, "Move Sample", [&](v1::Composition& asset, const Dependencies&) {
    Put(value, SpaceToEdit(asset), *SpaceToEdit(asset).mutable_samples(*dragged_));
    return PartPath();
  }).IgnoreError();
}

void BlendGrid::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (std::exchange(dragged_, std::nullopt)) workspace_.document.EndGesture();
  previewing_ = false;
}

void BlendGrid::mouseDoubleClickEvent(QMouseEvent* event) {
  const std::optional<int> sample = space() == nullptr ? std::nullopt : SampleAt(event->position());
  sample ? Q_EMIT workspace_.OpenWanted(Text(space()->samples(*sample).clip().id()), true) : mousePressEvent(event);
}

void BlendGrid::keyPressEvent(QKeyEvent* event) {
  event->key() == Qt::Key_Escape&& dragged_ ? workspace_.document.CancelGesture() : QWidget::keyPressEvent(event);
}

void BlendGrid::AddSample(const QString& id, QPointF value) {
  UseAsset(workspace_, "Add Sample", id,
           [this, value](v1::Composition& asset, const Dependencies&, const UsedAsset& clip) {
             v1::BlendSpace& edited = SpaceToEdit(asset);
             v1::BlendSample& sample = *edited.add_samples();
             *sample.mutable_clip() = clip.reference;
             Put(value, edited, sample);
             return PathOf(edited.samples_size() - 1);
           });
}

void BlendGrid::contextMenuEvent(QContextMenuEvent* event) {
  if (space() == nullptr || dragged_) return;
  QMenu* menu = PopupMenu(this);
  menu->addAction(MakeAction(menu, {"Add Sample…", "plus-lg"}, [this, value = ValueAt(event->pos(), kSnap)] {
    PickAsset(this, workspace_.connection, "Add Sample", v1::ASSET_TYPE_UNSPECIFIED, [this, value](const QString& id) {
      if (space() != nullptr) AddSample(id, value);
    });
  }));
  if (const std::optional<int> sample = SampleAt(event->pos())) {
    workspace_.document.Select({.part = PathOf(*sample)});
    menu->addAction(
        MakeAction(menu, {"Delete", "trash"}, [this] { workspace_.Report(DeleteSelection(workspace_.document)); }));
  }
  menu->popup(event->globalPos());
}

}  // namespace keyreel::editor
