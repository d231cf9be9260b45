#pragma once

#include <QTreeWidget>
#include <functional>
#include <string>
#include <vector>

#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// One row of the timeline.
struct Lane {
  enum class Kind { kNotifies, kMarkers, kCurves, kLayers, kLayer, kJoints, kJoint, kTrack };

  Kind kind = Kind::kTrack;
  // The key layer that it is or is in.
  std::string layer;
  // Empty unless it is a joint, or one of its channels.
  std::string joint;
  // Those whose keys it shows.
  std::vector<TrackId> tracks;

  bool has_events() const { return kind == Kind::kNotifies || kind == Kind::kMarkers; }
  bool Shows(const Event& event) const { return has_events() && event.sync_marker == (kind == Kind::kMarkers); }
};

// The names of the lanes, to the left of the timeline.
class TrackList : public QTreeWidget {
 public:
  struct PlacedLane {
    // Lasts until the document changes.
    const Lane* lane;
    // From the top of the list.
    int top;
    int height;
    bool selected;
  };

  explicit TrackList(Workspace& workspace);

  void SetFilter(const QString& text);

  // Those in view, from the top.
  std::vector<PlacedLane> PlacedLanes() const;
  // Null if there is none.
  const Lane* LaneAt(int y) const;
  // The tracks of the lanes that are selected.
  std::vector<TrackId> SelectedTracks() const;

  // Called when the lanes, their places or their selection change.
  std::function<void()> on_change;

 private:
  class Row;

  void FollowDocument();
  void Rebuild();
  Row* AddRow(QTreeWidgetItem* parent, const QString& text, Lane lane);
  void AddJoints(Row& parent, const std::map<TrackTarget, TrackPtr>& tracks);
  void FollowSelection();
  void Changed() const;

  Workspace& workspace_;
  BundlePtr shown_;
  QString filter_;
};

}  // namespace keyreel::editor
