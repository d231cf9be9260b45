#include "client/editor/panels/timeline/track_list.h"

#include <QScrollBar>
#include <QSignalBlocker>
#include <algorithm>
#include <set>

#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"
#include "keyreel/edit/layers.h"

namespace keyreel::editor {
namespace {

using Kind = Lane::Kind;

template <typename Map>
bool SameNames(const Map& a, const Map& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return x.first == y.first; });
}

bool SameLanes(const Bundle& a, const Bundle& b) {
  if (!a.clip || !b.clip) return !a.clip && !b.clip;
  return SameNames(a.clip->tracks, b.clip->tracks) && SameNames(a.clip->curves, b.clip->curves) &&
         std::ranges::equal(a.clip->layers, b.clip->layers, [](const KeyLayer& x, const KeyLayer& y) {
           return x.name == y.name && x.muted == y.muted && SameNames(x.tracks, y.tracks);
         });
}

}  // namespace

class TrackList::Row : public QTreeWidgetItem {
 public:
  using QTreeWidgetItem::QTreeWidgetItem;

  // Says which row this is, from one rebuilding to the next.
  QString Key() const {
    return QString::number(static_cast<int>(lane.kind)) + Text(lane.layer + '\n' + lane.joint) + '\n' + text(0);
  }

  Lane lane;
};

TrackList::TrackList(Workspace& workspace) : workspace_(workspace) {
  setHeaderHidden(true);
  setUniformRowHeights(true);
  setIndentation(12);
  setIconSize({12, 12});
  setSelectionMode(ExtendedSelection);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setContextMenuPolicy(Qt::CustomContextMenu);
  AssetDocument& document = workspace.document;
  connect(&document, &AssetDocument::Opened, this, [this] {
    clear();
    shown_ = nullptr;
  });
  connect(&document, &AssetDocument::Changed, this, &TrackList::FollowDocument);
  connect(&document, &AssetDocument::SelectionChanged, this, &TrackList::FollowSelection);
  connect(this, &QTreeWidget::itemExpanded, this, &TrackList::Changed);
  connect(this, &QTreeWidget::itemCollapsed, this, &TrackList::Changed);
  connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &TrackList::Changed);
  connect(this, &QTreeWidget::itemSelectionChanged, this, [this] {
    const auto* row = static_cast<Row*>(currentItem());
    if (row != nullptr && row->isSelected()) workspace_.document.Select({.joint = row->lane.joint});
    Changed();
  });
  // The edit rebuilds the list, which must not happen inside the click.
  connect(this, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
    const auto mute = [this, layer = static_cast<Row*>(item)->lane.layer, muted = item->checkState(0) != Qt::Checked] {
      AssetDocument& edited = workspace_.document;
      if (edited.clip() == nullptr) return;
      workspace_.Report(
          edited.EditClip(muted ? "Mute Layer" : "Unmute Layer", MuteLayer(*edited.clip(), layer, muted)));
    };
    QMetaObject::invokeMethod(this, mute, Qt::QueuedConnection);
  });
}

void TrackList::Changed() const {
  if (on_change) on_change();
}

void TrackList::SetFilter(const QString& text) {
  filter_ = text.trimmed();
  if (shown_) Rebuild();
}

void TrackList::FollowDocument() {
  const BundlePtr before = std::exchange(shown_, workspace_.document.state().bundle);
  if (!before || (before != shown_ && !SameLanes(*before, *shown_))) Rebuild();
}

TrackList::Row* TrackList::AddRow(QTreeWidgetItem* parent, const QString& text, Lane lane) {
  auto* row = new Row(parent, {text});
  row->lane = std::move(lane);
  row->setToolTip(0, Escaped(text));
  row->setSizeHint(0, {0, fontMetrics().height() + 5});
  return row;
}

void TrackList::AddJoints(Row& parent, const std::map<TrackTarget, TrackPtr>& tracks) {
  const std::string& layer = parent.lane.layer;
  for (const Joint& joint : shown_->skeleton.joints) {
    if (!Text(joint.name).contains(filter_, Qt::CaseInsensitive)) continue;
    Row* row = nullptr;
    for (auto it = tracks.lower_bound({joint.name}); it != tracks.end() && it->first.joint == joint.name; ++it) {
      if (row == nullptr) row = AddRow(&parent, Text(joint.name), {Kind::kJoint, layer, joint.name});
      const TrackId id{it->first, layer};
      AddRow(row, Title(ChannelName(it->first.channel)), {Kind::kTrack, layer, joint.name, {id}});
      row->lane.tracks.push_back(id);
      if (!layer.empty()) parent.lane.tracks.push_back(id);
    }
  }
}

void TrackList::Rebuild() {
  QSignalBlocker quiet(this);
  QHash<QString, std::pair<bool, bool>> states;
  for (QTreeWidgetItemIterator it(this); *it != nullptr; ++it) {
    // A heading that was empty opens when it gets something.
    if ((*it)->childCount() == 0 && !(*it)->isSelected()) continue;
    states[static_cast<Row*>(*it)->Key()] = {(*it)->isExpanded(), (*it)->isSelected()};
  }
  const int scrolled = verticalScrollBar()->value();
  clear();
  if (const std::optional<Clip>& clip = shown_->clip) {
    const auto heading = [this](const QString& text, const QString& icon, Kind kind) {
      Row* row = AddRow(invisibleRootItem(), text, {kind});
      row->setIcon(0, Icon(icon, kDimColour));
      return row;
    };
    heading("Notifies", "flag", Kind::kNotifies);
    heading("Sync Markers", "tag", Kind::kMarkers);
    Row* curves = heading("Curves", "bezier2", Kind::kCurves);
    for (const auto& [name, curve] : clip->curves) {
      if (Text(name).contains(filter_, Qt::CaseInsensitive)) AddRow(curves, Text(name), {.tracks = {{{name}}}});
    }
    Row* layers = heading("Additive Layers", "layers", Kind::kLayers);
    for (const KeyLayer& layer : clip->layers) {
      Row* row = AddRow(layers, Text(layer.name), {Kind::kLayer, layer.name});
      row->setCheckState(0, layer.muted ? Qt::Unchecked : Qt::Checked);
      AddJoints(*row, layer.tracks);
    }
    AddJoints(*heading("Joints", "diagram-3", Kind::kJoints), clip->tracks);
  }
  for (QTreeWidgetItemIterator it(this); *it != nullptr; ++it) {
    Row& row = *static_cast<Row*>(*it);
    const bool open_at_first =
        row.lane.kind != Kind::kJoint && (row.lane.kind != Kind::kCurves || row.childCount() <= 8);
    const auto [expanded, selected] = states.value(row.Key(), {open_at_first, false});
    if (row.childCount() > 0 && (expanded || (row.parent() == nullptr && !filter_.isEmpty()))) row.setExpanded(true);
    if (selected) row.setSelected(true);
  }
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
  quiet.unblock();
  FollowSelection();
  Changed();
}

void TrackList::FollowSelection() {
  const std::string& joint = workspace_.document.selection().joint;
  const auto is_joints = [&](const QTreeWidgetItem* it) { return static_cast<const Row*>(it)->lane.joint == joint; };
  if (joint.empty() || std::ranges::any_of(selectedItems(), is_joints)) return;
  QSignalBlocker quiet(this);
  clearSelection();
  for (QTreeWidgetItemIterator it(this); *it != nullptr; ++it) {
    if (!is_joints(*it)) continue;
    // The lanes must not move under a drag.
    workspace_.document.in_gesture() ? (*it)->setSelected(true) : setCurrentItem(*it);
    break;
  }
  quiet.unblock();
  Changed();
}

std::vector<TrackList::PlacedLane> TrackList::PlacedLanes() const {
  std::vector<PlacedLane> lanes;
  for (const QTreeWidgetItem* item = itemAt(1, 0); item != nullptr; item = itemBelow(item)) {
    const QRect place = visualItemRect(item);
    if (place.top() >= viewport()->height()) break;
    lanes.push_back({&static_cast<const Row*>(item)->lane, place.top(), place.height(), item->isSelected()});
  }
  return lanes;
}

const Lane* TrackList::LaneAt(int y) const {
  const auto* row = static_cast<Row*>(itemAt(1, y));
  return row == nullptr ? nullptr : &row->lane;
}

std::vector<TrackId> TrackList::SelectedTracks() const {
  std::set<TrackId> tracks;
  for (const QTreeWidgetItem* item : selectedItems()) {
    const Lane& lane = static_cast<const Row*>(item)->lane;
    tracks.insert(lane.tracks.begin(), lane.tracks.end());
  }
  return {tracks.begin(), tracks.end()};
}

}  // namespace keyreel::editor
