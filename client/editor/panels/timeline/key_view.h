#pragma once

#include "client/editor/panels/timeline/time_view.h"
#include "client/editor/panels/timeline/track_list.h"

namespace keyreel::editor {

// What the dope sheet and the curve editor share: selecting and moving a clip's keys.
class KeyView : public TimeView {
 public:
  KeyView(Workspace& workspace, TrackList& tracks, std::optional<TimeAxis>& zoomed)
      : TimeView(workspace, zoomed), tracks_(tracks) {}

 protected:
  virtual void AddKeysIn(const QRectF& box, KeySet& keys) const = 0;

  // Selects `grabbed`, unless it is selected already. Shift or Ctrl keeps the others.
  void SelectForDrag(const KeySet& grabbed, Qt::KeyboardModifiers modifiers);
  // The whole frames from `from` to `to`, in seconds, short of taking one of `keys` before the start.
  double DraggedTime(const Clip& clip, const KeySet& keys, QPointF from, QPointF to) const;

  TrackList& tracks() const { return tracks_; }

 private:
  bool HasContent() const override { return workspace().document.clip() != nullptr; }
  void Scroll(QWheelEvent& event) override;
  Drag GrabBackground(QPointF at, Qt::KeyboardModifiers modifiers) override;

  TrackList& tracks_;
};

// Calls `visit` with the keys of `run` that are in view, a few pixels' worth at a time. So its cost depends on the
// view's width, and hardly on the track's size.
void ForEachCluster(const Track& track, KeyRun run, const TimeAxis& axis, double pixels,
                    absl::FunctionRef<void(KeyRun)> visit);

// The key that is nearest to `x`, if one is within reach of a click.
std::optional<size_t> KeyNear(const Track& track, const TimeAxis& axis, double x);

}  // namespace keyreel::editor
