#pragma once

#include <QObject>
#include <optional>
#include <string>
#include <vector>

#include "client/editor/document/state.h"
#include "core/edit/composition_edits.h"
#include "core/edit/key_sets.h"
#include "keyreel/edit/control_rig.h"

namespace keyreel::editor {

// What Details shows: the keys, or else the event, the socket, the joint or the part.
struct Selection {
  std::string joint;
  std::string socket;
  // Its place in Clip::events.
  std::optional<size_t> event;
  KeySet keys;
  // Of a composed asset.
  PartPath part;

  bool operator==(const Selection&) const = default;
};

// The asset in one window, with every state that it has been in since it was opened.
class AssetDocument : public QObject {
  Q_OBJECT

 public:
  bool is_open() const { return !steps_.empty(); }
  // These four need it to be open.
  const DocumentState& state() const { return steps_[current_].state; }
  const Bundle& bundle() const { return *state().bundle; }
  const Skeleton& skeleton() const { return bundle().skeleton; }
  const Origin& origin() const { return *state().origin; }
  // Null unless a clip is open.
  const Clip* clip() const { return is_open() && bundle().clip ? &*bundle().clip : nullptr; }
  // Null unless a composed asset is open.
  const v1::Composition* composition() const { return is_open() ? bundle().composition.get() : nullptr; }
  bool rigged() const { return clip() != nullptr && IsRigged(skeleton()); }
  // The asset's name or the file's, for people to read.
  QString name() const;
  // What a file or an asset that is made from it may be called.
  QString stem() const;
  bool edited() const { return is_open() && state().bundle != origin().base; }

  // Forgets the history.
  void Open(DocumentState state);

  // Each of these makes one step that can be undone. An error changes nothing.
  void Commit(const QString& label, DocumentState state, const std::optional<Selection>& selection = {});
  absl::Status EditBundle(const QString& label, Bundle bundle, const std::optional<Selection>& selection = {});
  absl::Status EditClip(const QString& label, absl::StatusOr<Clip> clip,
                        const std::optional<Selection>& selection = {});
  absl::Status EditKeys(const QString& label, absl::StatusOr<KeyEdit> edit);
  void Pose(const QString& label, PoseOffsets pose);

  // Between these, all the edits are one step. Opening, or a state of another origin, ends it early.
  void BeginGesture();
  void EndGesture() { gesture_ = Gesture::kNone; }
  // Ends it and takes its step back.
  void CancelGesture();
  bool in_gesture() const { return gesture_ != Gesture::kNone; }

  // Empty if there is none.
  QString undo_label() const { return current_ > 0 ? steps_[current_].label : QString(); }
  QString redo_label() const { return current_ + 1 < steps_.size() ? steps_[current_ + 1].label : QString(); }
  void Undo();
  void Redo();

  // Takes note that `sent` is now the version `stored`.
  void MarkPublished(const DocumentState& sent, Asset stored);

  const Selection& selection() const { return selection_; }
  void Select(Selection selection);

 Q_SIGNALS:
  // Followed by Changed.
  void Opened();
  void Changed();
  void SelectionChanged();

 private:
  enum class Gesture { kNone, kBegun, kHasStep };

  struct HistoryStep {
    QString label;
    DocumentState state;
  };

  void Announce(const Bundle& before, const std::optional<Selection>& selection = {});

  std::vector<HistoryStep> steps_;
  size_t current_ = 0;
  Gesture gesture_ = Gesture::kNone;
  Selection selection_;
};

}  // namespace keyreel::editor
