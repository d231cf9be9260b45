#include "client/editor/panels/timeline/curve_editor.h"

#include <cmath>
#include <limits>

#include "client/editor/document/commands.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"
#include "client/editor/panels/timeline/lane_menu.h"
#include "client/editor/viewport/overlay.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr size_t kMostTracks = 12;
constexpr size_t kMostKeysWithHandles = 32;
constexpr double kPadding = 14;
constexpr double kHandlePixels = 40;
constexpr double kReach = 7;

QColor PartColour(int width, int part) {
  static const QColor kParts[] = {{240, 100, 100}, {120, 210, 110}, {100, 160, 255}, {190, 190, 200}};
  return width == 1 ? QColor(120, 205, 160) : kParts[part];
}

}  // namespace

std::vector<CurveEditor::Shown> CurveEditor::ShownTracks() const {
  const AssetDocument& document = workspace().document;
  std::vector<TrackId> ids = tracks().SelectedTracks();
  if (ids.empty()) {
    for (const auto& [id, runs] : document.selection().keys) ids.push_back(id);
  }
  ids.resize(std::min(ids.size(), kMostTracks));
  std::vector<Shown> shown;
  shown.reserve(ids.size());
  for (const TrackId& id : ids) shown.push_back({id, FindTrack(*document.clip(), id)});
  return shown;
}

void CurveEditor::FitValues() const {
  // The scale stays as it is under a drag.
  if (workspace().document.in_gesture() && !fitted_.empty()) return;
  std::vector<Shown> shown = ShownTracks();
  if (shown == fitted_) return;
  fitted_ = std::move(shown);
  low_ = std::numeric_limits<double>::infinity();
  high_ = -low_;
  for (const Shown& it : fitted_) {
    const auto [least, most] = std::ranges::minmax(it.track->keys().values);
    low_ = std::min<double>(low_, least);
    high_ = std::max<double>(high_, most);
  }
  if (fitted_.empty()) low_ = high_ = 0;
  const double spare = high_ - low_ > 1e-4 * std::abs(high_) ? (high_ - low_) / 12 : std::max(1.0, std::abs(high_));
  low_ -= spare;
  high_ += spare;
}

double CurveEditor::PixelsPerUnit() const {
  return std::max(1.0, height() - kRulerHeight - 2 * kPadding) / (high_ - low_);
}

double CurveEditor::Y(double value) const {
  return std::clamp(kRulerHeight + kPadding + (high_ - value) * PixelsPerUnit(), -1e5, 1e5);
}

QPointF CurveEditor::PlaceOfKey(const Track& track, size_t key, int part) const {
  return {axis().X(track.times()[key]), Y(track.value(key)[part])};
}

QPointF CurveEditor::PlaceOfTangent(const Track& track, size_t key, int part, bool out) const {
  const double slope = (out ? track.keys().out_tangents : track.keys().in_tangents)[key * track.width() + part];
  const QPointF along(axis().PixelsPerSecond(), -slope * PixelsPerUnit());
  return PlaceOfKey(track, key, part) +
         along * (out ? kHandlePixels : -kHandlePixels) / std::hypot(along.x(), along.y());
}

std::vector<CurveEditor::Handle> CurveEditor::Handles() const {
  const KeySet& keys = workspace().document.selection().keys;
  std::vector<Handle> handles;
  if (CountKeys(keys) > kMostKeysWithHandles) return handles;
  for (const Shown& shown : ShownTracks()) {
    if (!keys.contains(shown.id)) continue;
    const Track& track = *shown.track;
    for (const KeyRun run : keys.at(shown.id)) {
      for (size_t key = run.first; key < run.end; ++key) {
        for (int part = 0; part < track.width(); ++part) {
          if (key > 0 && track.easing(key - 1) == v1::EASING_CUBIC) handles.push_back({shown, key, part, false});
          if (key + 1 < track.size() && track.easing(key) == v1::EASING_CUBIC)
            handles.push_back({shown, key, part, true});
        }
      }
    }
  }
  return handles;
}

void CurveEditor::PaintContent(QPainter& painter) const {
  FitValues();
  const std::vector<Shown> shown = ShownTracks();
  if (shown.empty()) {
    painter.setPen(kDimColour);
    return painter.drawText(rect(), Qt::AlignCenter, "Select a joint or a curve in the list.");
  }
  PaintScale(painter);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Shown& it : shown) PaintTrack(painter, it);
  painter.setPen(kSelectedColour);
  painter.setBrush(kBaseColour);
  for (const Handle& handle : Handles()) {
    const QPointF end = PlaceOfTangent(*handle.owner.track, handle.key, handle.part, handle.out);
    painter.drawLine(PlaceOfKey(*handle.owner.track, handle.key, handle.part), end);
    painter.drawEllipse(end, 3.5, 3.5);
  }
}

void CurveEditor::PaintScale(QPainter& painter) const {
  const double least = 26 / PixelsPerUnit();
  double step = std::pow(10, std::ceil(std::log10(least)));
  step /= step / 5 >= least ? 5 : step / 2 >= least ? 2 : 1;
  painter.setPen(kDimColour);
  for (auto line = static_cast<int64_t>(std::ceil(low_ / step)); static_cast<double>(line) * step <= high_; ++line) {
    const double value = static_cast<double>(line) * step;
    const auto y = static_cast<int>(Y(value));
    painter.fillRect(0, y, width(), 1, QColor(255, 255, 255, line == 0 ? 44 : 16));
    painter.drawText(20, y - 3, Number(value));
  }
}

void CurveEditor::PaintTrack(QPainter& painter, const Shown& shown) const {
  const Track& track = *shown.track;
  const TimeAxis view = axis();
  const bool holds =
      workspace().document.clip()->settings.interpolation() == v1::INTERPOLATION_STEP && !shown.id.is_curve();
  std::vector<QPolygonF> lines(track.width());
  for (int x = 0; x <= width(); ++x) {
    const KeyValue value = PlottedValue(track, view.Seconds(x), holds);
    for (int part = 0; part < track.width(); ++part) lines[part] << QPointF(x, Y(value[part]));
  }
  const KeySet& selected = workspace().document.selection().keys;
  for (int part = 0; part < track.width(); ++part) {
    const QColor colour = PartColour(track.width(), part);
    painter.setPen(QPen(colour, 1));
    painter.drawPolyline(lines[part]);
    ForEachCluster(track, {0, track.size()}, view, 4, [&](KeyRun cluster) {
      const bool chosen = HasKey(selected, shown.id, cluster.first);
      if (cluster.end - cluster.first > 1 && !chosen) return;
      painter.fillRect(QRectF(PlaceOfKey(track, cluster.first, part) - QPointF(2.5, 2.5), QSizeF(5, 5)),
                       chosen ? kSelectedColour : colour);
    });
  }
}

TimeView::Drag CurveEditor::Grab(QPointF at, Qt::KeyboardModifiers modifiers) {
  for (const Handle& handle : Handles()) {
    const QPointF end = PlaceOfTangent(*handle.owner.track, handle.key, handle.part, handle.out);
    if (QLineF(end, at).length() <= kReach) return DragTangent(handle);
  }
  std::optional<Handle> found;
  double nearest = kReach;
  for (const Shown& shown : ShownTracks()) {
    const std::optional<size_t> key = KeyNear(*shown.track, axis(), at.x());
    for (int part = 0; key && part < shown.track->width(); ++part) {
      const double distance = QLineF(PlaceOfKey(*shown.track, *key, part), at).length();
      if (distance >= nearest) continue;
      nearest = distance;
      found = {shown, *key, part};
    }
  }
  if (!found) return nullptr;
  SelectForDrag({{found->owner.id, {{found->key, found->key + 1}}}}, modifiers);
  return DragKeys(found->owner.id, found->part, at);
}

TimeView::Drag CurveEditor::DragKeys(const TrackId& id, int part, QPointF from) {
  AssetDocument& document = workspace().document;
  return [this, &document, clip = *document.clip(), keys = document.selection().keys, id, part, from](
             QPointF to, Qt::KeyboardModifiers modifiers) {
    if (modifiers.testFlag(Qt::ShiftModifier)) {
      std::abs(to.x() - from.x()) > std::abs(to.y() - from.y()) ? to.setY(from.y()) : to.setX(from.x());
    }
    const auto raised = static_cast<float>((from.y() - to.y()) / PixelsPerUnit());
    const auto raise = [&](LooseKey& key) {
      key.value = WithPart(key.value, id.width(), part, key.value[part] + raised);
    };
    KEYREEL_ASSIGN_OR_RETURN(
        const KeyEdit edit,
        raised == 0 ? KeyEdit{clip} : ChangeKeys(clip, document.skeleton(), {{id, keys.at(id)}}, raise));
    return document.EditKeys("Move Keys",
                             ShiftKeys(edit.clip, document.skeleton(), keys, DraggedTime(clip, keys, from, to)));
  };
}

TimeView::Drag CurveEditor::DragTangent(const Handle& handle) {
  AssetDocument& document = workspace().document;
  return [this, &document, clip = *document.clip(), selection = document.selection(), handle](
             QPointF to, Qt::KeyboardModifiers modifiers) {
    const QPointF along = (to - PlaceOfKey(*handle.owner.track, handle.key, handle.part)) * (handle.out ? 1 : -1);
    const auto slope =
        static_cast<float>(-along.y() / PixelsPerUnit() / (std::max(along.x(), 1.0) / axis().PixelsPerSecond()));
    const bool both = !modifiers.testFlag(Qt::ControlModifier);
    const auto turn = [&](LooseKey& key) {
      if (handle.out || both) key.out_tangent[handle.part] = slope;
      if (!handle.out || both) key.in_tangent[handle.part] = slope;
    };
    KEYREEL_ASSIGN_OR_RETURN(
        KeyEdit edit, ChangeKeys(clip, document.skeleton(), {{handle.owner.id, {{handle.key, handle.key + 1}}}}, turn));
    return document.EditClip("Change Tangent", std::move(edit.clip), selection);
  };
}

void CurveEditor::AddKeysIn(const QRectF& box, KeySet& keys) const {
  for (const auto& [id, track] : ShownTracks()) {
    const KeyRun run = KeysBetween(*track, axis().Seconds(box.left()), axis().Seconds(box.right()));
    size_t first = run.first;
    for (size_t key = run.first; key < run.end; ++key) {
      const auto inside = [&](float value) { return Y(value) >= box.top() && Y(value) <= box.bottom(); };
      if (std::ranges::none_of(track->value(key), inside)) AddKeys(id, {std::exchange(first, key + 1), key}, keys);
    }
    AddKeys(id, {first, run.end}, keys);
  }
}

void CurveEditor::DoubleClick(QPointF at) {
  const std::vector<TrackId> ids = tracks().SelectedTracks();
  if (!ids.empty()) workspace().Report(KeyTracks(workspace().document, ids, FrameTimeAt(at)));
}

void CurveEditor::ShowMenu(QPointF at) {
  Grab(at, {});
  LaneMenu(this, workspace(), {.tracks = tracks().SelectedTracks()}, FrameTimeAt(at))->popup(mapToGlobal(at.toPoint()));
}

}  // namespace keyreel::editor
