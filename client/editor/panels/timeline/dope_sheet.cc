#include "client/editor/panels/timeline/dope_sheet.h"

#include <QPixmapCache>
#include <cmath>

#include "client/editor/document/commands.h"
#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"
#include "client/editor/panels/timeline/lane_menu.h"
#include "client/editor/viewport/overlay.h"

namespace keyreel::editor {
namespace {

constexpr int kDiamond = 10;
// Keys that are closer than this are drawn as a bar.
constexpr double kCrowded = 5;

QPixmap Diamond(const QColor& colour, double ratio) {
  QPixmap picture;
  const QString name = QString("diamond %1 %2").arg(colour.name()).arg(ratio);
  if (QPixmapCache::find(name, &picture)) return picture;
  picture = QPixmap(QSize(kDiamond + 1, kDiamond + 1) * ratio);
  picture.setDevicePixelRatio(ratio);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(0.5, 0.5);
  painter.setPen(kBaseColour);
  painter.setBrush(colour);
  painter.drawPolygon(
      QPolygonF({{kDiamond / 2.0, 0}, {kDiamond, kDiamond / 2.0}, {kDiamond / 2.0, kDiamond}, {0, kDiamond / 2.0}}));
  painter.end();
  QPixmapCache::insert(name, picture);
  return picture;
}

QColor KeyColour(const TrackId& id) {
  return id.is_curve() ? QColor(120, 205, 160) : id.layer.empty() ? QColor(170, 180, 196) : QColor(130, 180, 255);
}

}  // namespace

void DopeSheet::PaintBackground(QPainter& painter) const {
  for (const TrackList::PlacedLane& placed : tracks().PlacedLanes()) {
    const QRectF place = PlaceOf(placed);
    if (placed.selected) painter.fillRect(place, QColor(47, 95, 158, 70));
    painter.fillRect(QRectF(0, place.bottom() - 1, width(), 1), QColor(255, 255, 255, 10));
    if (workspace().stage.comparison() && workspace().stage.comparison()->difference)
      PaintChanges(painter, *placed.lane, place);
  }
}

void DopeSheet::PaintChanges(QPainter& painter, const Lane& lane, const QRectF& place) const {
  const TimeAxis view = axis();
  const auto mark = [&](double start, double end) {
    const double left = std::max(view.X(start) - 2, -1.0);
    const double right = std::min(view.X(end) + 2, view.width);
    if (left < right)
      painter.fillRect(QRectF(left, place.top(), right - left, place.height() - 1), kChangedColour.darker(210));
  };
  const auto mark_change = [&](const auto& change) {
    if (change.ranges().empty()) mark(0, workspace().stage.length());
    for (const v1::TimeRange& range : change.ranges()) mark(range.start(), range.end());
  };
  const v1::Difference& difference = *workspace().stage.comparison()->difference;
  for (const v1::JointChange& change : difference.joints()) {
    const Lane::Kind heading = change.layer().empty() ? Lane::Kind::kJoints : Lane::Kind::kLayers;
    if (lane.kind == heading || (lane.joint == change.name() && lane.layer == change.layer())) mark_change(change);
  }
  for (const v1::CurveChange& change : difference.curves()) {
    if (lane.kind == Lane::Kind::kCurves || lane.tracks == std::vector{TrackId{{change.name()}}}) mark_change(change);
  }
  for (const v1::EventChange& change : difference.events()) {
    for (const v1::Event* event : {&change.before(), &change.after()}) {
      if (event->name().empty() || !lane.Shows({.sync_marker = event->sync_marker()})) continue;
      mark(event->time() - 4 / view.PixelsPerSecond(), event->time() + event->duration() + 4 / view.PixelsPerSecond());
    }
  }
}

void DopeSheet::PaintContent(QPainter& painter) const {
  const AssetDocument& document = workspace().document;
  for (const TrackList::PlacedLane& placed : tracks().PlacedLanes()) {
    const QRectF place = PlaceOf(placed);
    const double y = std::floor(place.center().y());
    if (placed.lane->has_events()) PaintEvents(painter, *placed.lane, place);
    for (const TrackId& id : placed.lane->tracks) {
      const Track& track = *FindTrack(*document.clip(), id);
      PaintKeys(painter, track, {0, track.size()}, y, KeyColour(id));
    }
    for (const TrackId& id : placed.lane->tracks) {
      const auto selected = document.selection().keys.find(id);
      if (selected == document.selection().keys.end()) continue;
      for (const KeyRun run : selected->second)
        PaintKeys(painter, *FindTrack(*document.clip(), id), run, y, kSelectedColour);
    }
  }
}

void DopeSheet::PaintKeys(QPainter& painter, const Track& track, KeyRun run, double y, const QColor& colour) const {
  const TimeAxis view = axis();
  const QPixmap diamond = Diamond(colour, devicePixelRatioF());
  QRectF bar;
  const auto end_bar = [&] { painter.fillRect(std::exchange(bar, {}), colour.darker(135)); };
  ForEachCluster(track, run, view, kCrowded, [&](KeyRun cluster) {
    const double x = std::round(view.X(track.times()[cluster.first]));
    if (!bar.isNull() && x > bar.right() + kCrowded) end_bar();
    if (cluster.end - cluster.first == 1 && bar.isNull()) {
      return painter.drawPixmap(QPointF(x - kDiamond / 2.0, y - kDiamond / 2.0), diamond);
    }
    bar |= QRectF(QPointF(x - 1, y - 3), QPointF(view.X(track.times()[cluster.end - 1]) + 2, y + 4));
  });
  end_bar();
}

void DopeSheet::PaintEvents(QPainter& painter, const Lane& lane, const QRectF& place) const {
  const AssetDocument& document = workspace().document;
  const std::vector<Event>& events = document.clip()->events;
  const TimeAxis view = axis();
  // From the right, so that each name knows how much room it has.
  double room_ends = view.width + kDiamond;
  for (size_t index = events.size(); index-- > 0;) {
    const Event& event = events[index];
    const double x = std::round(view.X(event.time));
    const double end = std::min(view.X(event.time + event.duration), view.width + kDiamond);
    const bool selected = document.selection().event == index;
    if (!lane.Shows(event) || (x > room_ends - 2 && !selected) || end < -200) continue;
    const QColor colour = selected ? kSelectedColour : event.sync_marker ? kSocketColour : QColor(205, 150, 255);
    if (event.duration > 0 && end > 0) {
      painter.fillRect(QRectF(QPointF(std::max(x, -1.0), place.top() + 2), QPointF(end, place.bottom() - 3)),
                       colour.darker(280));
      painter.fillRect(QRectF(end - 2, place.top() + 2, 2, place.height() - 5), colour);
    }
    painter.drawPixmap(QPointF(x - kDiamond / 2.0, std::floor(place.center().y()) - kDiamond / 2.0),
                       Diamond(colour, devicePixelRatioF()));
    const QRectF room(QPointF(std::max(x + 8, -200.0), place.top()), QPointF(room_ends - 6, place.bottom()));
    room_ends = x;
    if (room.width() < 20) continue;
    painter.setPen(selected ? kSelectedColour : kTextColour);
    painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(Text(event.name), Qt::ElideRight, static_cast<int>(room.width())));
  }
}

TimeView::Drag DopeSheet::GrabEvent(const Lane& lane, QPointF at) {
  AssetDocument& document = workspace().document;
  const TimeAxis view = axis();
  std::optional<size_t> found;
  bool by_end = false;
  double nearest = kDiamond * 0.6;
  const std::vector<Event>& events = document.clip()->events;
  for (size_t index = 0; index < events.size(); ++index) {
    if (!lane.Shows(events[index])) continue;
    const double from_start = at.x() - view.X(events[index].time);
    const double to_end = view.X(events[index].time + events[index].duration) - at.x();
    double distance = std::min(std::abs(from_start), std::abs(to_end));
    if (from_start > 0 && to_end > 0) distance = std::min(distance, kDiamond * 0.5);
    if (distance > nearest) continue;
    nearest = distance;
    found = index;
    by_end = std::abs(to_end) < std::min(std::abs(from_start), kDiamond * 0.5);
  }
  if (!found) return nullptr;
  document.Select({.event = found});
  return [this, &document, clip = *document.clip(), index = *found, by_end, at](QPointF to, auto /*modifiers*/) {
    Event event = clip.events[index];
    const double moved = DraggedTime(clip, {}, at, to);
    if (by_end) {
      event.duration = std::min(std::max(event.duration + moved, clip.frame_rate.Seconds(1)), clip.length - event.time);
    } else {
      event.time = std::max(0.0, std::min(OnFrame(event.time + moved, clip.frame_rate), clip.length - event.duration));
    }
    return PutEvent(document, "Move Event", clip, index, event);
  };
}

TimeView::Drag DopeSheet::Grab(QPointF at, Qt::KeyboardModifiers modifiers) {
  const Lane* lane = LaneAt(at);
  if (lane == nullptr) return nullptr;
  if (lane->has_events()) return GrabEvent(*lane, at);
  AssetDocument& document = workspace().document;
  std::optional<double> time;
  const double wanted = axis().Seconds(at.x());
  for (const TrackId& id : lane->tracks) {
    const Track& track = *FindTrack(*document.clip(), id);
    const std::optional<size_t> key = KeyNear(track, axis(), at.x());
    if (key && (!time || std::abs(track.times()[*key] - wanted) < std::abs(*time - wanted))) time = track.times()[*key];
  }
  if (!time) return nullptr;
  KeySet grabbed;
  for (const TrackId& id : lane->tracks)
    AddKeys(id, KeysBetween(*FindTrack(*document.clip(), id), *time, *time), grabbed);
  SelectForDrag(grabbed, modifiers);
  return [this, &document, clip = *document.clip(), keys = document.selection().keys, at, last = 0.0](
             QPointF to, auto /*modifiers*/) mutable {
    const double moved = DraggedTime(clip, keys, at, to);
    if (std::exchange(last, moved) == moved) return absl::OkStatus();
    return document.EditKeys("Move Keys", ShiftKeys(clip, document.skeleton(), keys, moved));
  };
}

void DopeSheet::AddKeysIn(const QRectF& box, KeySet& keys) const {
  for (const TrackList::PlacedLane& placed : tracks().PlacedLanes()) {
    const double y = PlaceOf(placed).center().y();
    if (y + kDiamond / 2.0 < box.top() || y - kDiamond / 2.0 > box.bottom()) continue;
    for (const TrackId& id : placed.lane->tracks) {
      const Track& track = *FindTrack(*workspace().document.clip(), id);
      AddKeys(id, KeysBetween(track, axis().Seconds(box.left()), axis().Seconds(box.right())), keys);
    }
  }
}

void DopeSheet::DoubleClick(QPointF at) {
  const Lane* lane = LaneAt(at);
  if (lane == nullptr) return;
  if (!lane->has_events()) {
    if (!lane->tracks.empty()) workspace().Report(KeyTracks(workspace().document, lane->tracks, FrameTimeAt(at)));
  } else if (GrabEvent(*lane, at)) {
    AskEventName(this, workspace());
  } else {
    AskNewEvent(this, workspace(), {.time = FrameTimeAt(at), .sync_marker = lane->kind == Lane::Kind::kMarkers});
  }
}

void DopeSheet::ShowMenu(QPointF at) {
  const Lane lane = LaneAt(at) != nullptr ? *LaneAt(at) : Lane();
  Grab(at, {});
  LaneMenu(this, workspace(), lane, FrameTimeAt(at))->popup(mapToGlobal(at.toPoint()));
}

}  // namespace keyreel::editor
