// What the segment view shows. segment_gestures.cc has what the mouse does in it.
#include "client/editor/panels/composed/segment_view.h"

#include <QWheelEvent>
#include <algorithm>

#include "client/editor/document/text.h"
#include "client/editor/panels/composed/asset_drop.h"
#include "client/editor/panels/theme.h"
#include "client/editor/viewport/overlay.h"
#include "core/model/reference_walk.h"

namespace keyreel::editor {
namespace {

constexpr int kGutter = 110;
constexpr int kTrackHeight = 32;
constexpr int kMarkHeight = 22;

int HeightOf(int lane) {
  return lane == SegmentView::kSections || lane == SegmentView::kEvents ? kMarkHeight : kTrackHeight;
}

QString SectionText(const v1::Section& section) {
  return Text(section.name()) + (section.next().empty()             ? ""
                                 : section.next() == section.name() ? " ↻"
                                                                    : " → " + Text(section.next()));
}

}  // namespace

SegmentView::SegmentView(Workspace& workspace, std::optional<TimeAxis>& zoomed) : TimeView(workspace, zoomed, kGutter) {
  connect(&workspace.document, &AssetDocument::Opened, this, [this] { scrolled_ = 0; });
  connect(&workspace.document, &AssetDocument::Changed, this, &SegmentView::FollowDocument);
  AcceptAssets(*this, [this](const QString& id, QPointF at) {
    if (HasContent())
      Drop(id, LaneAt(at), std::max(0.0, this->workspace().stage.NearestFrameTime(axis().Seconds(at.x()))));
  });
}

void SegmentView::FollowDocument() {
  shown_ = FlattenChildMontage(workspace().document.bundle()).value_or(Bundle());
  places_.clear();
  lanes_.clear();
  if (!shown_.composition || CountTracks(*shown_.composition) == 0) return void(shown_ = {});
  const v1::Composition& composition = *shown_.composition;
  if (composition.has_montage()) lanes_.push_back(kSections);
  if (!composition.has_shot()) lanes_.push_back(kEvents);
  for (int track = 0; track < CountTracks(composition); ++track) {
    places_.push_back(*PlaceSegments(SegmentsOf(composition, track), shown_.dependencies));
    lanes_.push_back(track);
  }
  if (!composition.has_composite() && !read_only()) lanes_.push_back(kNewTrack);
}

// With room to drop another clip after the last.
double SegmentView::FitLength() const { return workspace().stage.length() * (HasContent() && read_only() ? 1 : 1.3); }

void SegmentView::Scroll(QWheelEvent& event) {
  if (lanes_.empty()) return;
  const int beyond = static_cast<int>(PlaceOfLane(lanes_.back()).bottom()) + scrolled_ - height();
  scrolled_ = std::clamp(scrolled_ - event.angleDelta().y() / 4, 0, std::max(beyond, 0));
  update();
}

QRectF SegmentView::PlaceOfLane(int lane) const {
  int top = kRulerHeight - scrolled_;
  for (auto it = lanes_.begin(); it != lanes_.end() && *it != lane; ++it) top += HeightOf(*it);
  return QRect(0, top, width(), HeightOf(lane));
}

int SegmentView::LaneAt(QPointF at) const {
  for (const int lane : lanes_) {
    if (at.y() < PlaceOfLane(lane).bottom()) return lane;
  }
  return lanes_.empty() ? kNoLane : lanes_.back();
}

QString SegmentView::NameOfLane(int lane) const {
  const v1::Composition& composition = *shown_.composition;
  if (lane < 0) return lane == kSections ? "Sections" : lane == kEvents ? "Notifies" : "";
  if (composition.has_composite()) return "Clips";
  return Text(composition.has_shot() ? composition.shot().characters(lane).name()
                                     : composition.montage().slots(lane).name());
}

std::vector<SegmentView::Item> SegmentView::Items() const {
  const v1::Composition& composition = *shown_.composition;
  const TimeAxis view = axis();
  std::vector<Item> items;
  const auto add = [&](const PartPath& list, int lane, int index, double start, double end, int least) {
    const QRectF row = PlaceOfLane(lane).adjusted(0, 2, 0, -3);
    const double left = std::max(view.X(start), -1000.0);
    const double right = std::min(view.X(end), width() + 1000.0);
    if (right + least < kGutter || left > width()) return;
    items.push_back({absl::StrCat(list, ".", index),
                     lane,
                     index,
                     {left, row.top(), std::max<double>(right - left, least), row.height()}});
  };
  for (int track = 0; track < CountTracks(composition); ++track) {
    int index = 0;
    for (const PlacedSegment& it : places_[track])
      add(PathOfTrack(composition, track) + ".segments", track, index++, it.begin, it.end(), 8);
  }
  int index = 0;
  for (const v1::Event& it : composition.events()) {
    add("events", kEvents, index++, it.time(), it.time() + it.duration(),
        fontMetrics().horizontalAdvance(Text(it.name())) + 10);
  }
  const auto first_section = static_cast<ptrdiff_t>(items.size());
  index = 0;
  for (const v1::Section& it : composition.montage().sections()) {
    const double start = SectionStart(it, places_[0]);
    add("montage.sections", kSections, index++, start, start, fontMetrics().horizontalAdvance(SectionText(it)) + 10);
  }
  std::sort(items.begin() + first_section, items.end(),
            [](const Item& a, const Item& b) { return a.place.left() < b.place.left(); });
  return items;
}

std::optional<SegmentView::Item> SegmentView::ItemAt(QPointF at) const {
  std::optional<Item> found;
  for (const Item& item : Items()) {
    // Where segments overlap, the one that is selected stays within reach.
    const bool held = found && found->path == workspace().document.selection().part && found->lane >= 0;
    if (!held && at.x() > kGutter && item.place.adjusted(-1, 0, 1, 0).contains(at)) found = item;
  }
  return found;
}

void SegmentView::PaintSegment(QPainter& painter, const Item& item, bool selected) const {
  const v1::Segment& segment = SegmentsOf(*shown_.composition, item.lane)[item.index];
  const QColor colour = read_only()           ? QColor(86, 92, 104)
                        : item.index % 2 == 0 ? QColor(62, 128, 78)
                                              : QColor(54, 112, 120);
  painter.setPen(QPen(selected ? kSelectedColour : colour.lighter(150), selected ? 2 : 1));
  painter.setBrush(colour);
  painter.drawRoundedRect(item.place, 3, 3);
  painter.setPen(QPen(colour.lighter(170), 1, Qt::DotLine));
  const double pass = item.place.width() / segment.loops();
  for (uint32_t loop = 1; loop < segment.loops() && pass > 4; ++loop) {
    painter.drawLine(item.place.topLeft() + QPointF(pass * loop, 0), item.place.bottomLeft() + QPointF(pass * loop, 0));
  }
  QRectF fade = item.place;
  fade.setWidth(segment.crossfade() * axis().PixelsPerSecond());
  if (fade.width() > 0) {
    painter.fillRect(fade, QColor(0, 0, 0, 70));
    painter.setPen(kTextColour);
    painter.drawLines({QLineF(fade.topLeft(), fade.bottomRight()), QLineF(fade.bottomLeft(), fade.topRight())});
  }
  const QString text = Text(Describe(segment.clip(), shown_.dependencies)).section('/', -1) +
                       (segment.loops() > 1 ? QString(", %1 times").arg(segment.loops()) : "") +
                       (segment.rate() != 1 ? ", " + QString::number(segment.rate(), 'g', 3) + u'×' : "");
  QRectF room = item.place.adjusted(0, 0, -4, 0);
  room.setLeft(std::max<double>(fade.right(), kGutter) + 6);
  painter.setPen(Qt::white);
  painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                   fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(room.width())));
}

void SegmentView::PaintContent(QPainter& painter) const {
  const v1::Composition& composition = *shown_.composition;
  const PartPath& selected = workspace().document.selection().part;
  Player* live = workspace().stage.live();
  const absl::string_view playing = live != nullptr && live->montage() != nullptr ? live->montage()->section() : "";
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Item& item : Items()) {
    if (item.lane >= 0) {
      PaintSegment(painter, item, item.path == selected);
      continue;
    }
    const v1::Section* section = item.lane == kSections ? &composition.montage().sections(item.index) : nullptr;
    const QColor colour = item.path == selected ? kSelectedColour
                          : section != nullptr  ? QColor(150, 155, 255)
                                                : QColor(205, 150, 255);
    painter.fillRect(item.place, colour.darker(section != nullptr && section->name() == playing ? 190 : 330));
    painter.fillRect(QRectF(item.place.topLeft(),
                            QSizeF(section != nullptr ? 1 : 2, section != nullptr ? height() : item.place.height())),
                     colour);
    painter.setPen(kTextColour);
    painter.drawText(item.place.adjusted(5, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                     section != nullptr ? SectionText(*section) : Text(composition.events(item.index).name()));
  }
  painter.fillRect(0, 0, kGutter, height(), QColor(42, 45, 50));
  for (const int lane : lanes_) {
    const QRectF row = PlaceOfLane(lane);
    const PartPath path = lane >= 0 ? PathOfTrack(composition, lane) : "-";
    if (selected == path || selected.starts_with(path + "."))
      painter.fillRect(QRectF(0, row.top(), kGutter, row.height()), palette().highlight());
    painter.fillRect(QRectF(0, row.bottom() - 1, width(), 1), QColor(255, 255, 255, 14));
    painter.setPen(lane >= 0 ? kTextColour : kDimColour);
    painter.drawText(row.adjusted(8, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(NameOfLane(lane), Qt::ElideRight, kGutter - 12));
    if (lane != kNewTrack) continue;
    painter.drawText(row.adjusted(kGutter + 24, 0, 0, 0), Qt::AlignVCenter,
                     composition.has_shot() ? "Drop a clip here for a new character, or a mesh on a track for a prop."
                                            : "Drop a clip on a slot, or here for a new slot.");
  }
}

}  // namespace keyreel::editor
