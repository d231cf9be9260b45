#include "client/editor/document/asset_document.h"

#include <QFileInfo>

#include "absl/algorithm/container.h"
#include "client/editor/document/text.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

// Keys and events are selected by their place, which means nothing once their list has changed.
Selection StillThere(Selection selection, const Bundle& before, const Bundle& after) {
  const auto lacks = [](const auto& list, const std::string& name) {
    return absl::c_none_of(list, [&](const auto& it) { return it.name == name; });
  };
  if (lacks(after.skeleton.joints, selection.joint)) selection.joint.clear();
  if (lacks(after.skeleton.sockets, selection.socket)) selection.socket.clear();
  if (!before.clip || !after.clip) return {selection.joint, selection.socket};
  if (selection.event && before.clip->events != after.clip->events) selection.event.reset();
  std::erase_if(selection.keys,
                [&](const auto& it) { return FindTrack(*before.clip, it.first) != FindTrack(*after.clip, it.first); });
  return selection;
}

}  // namespace

QString AssetDocument::name() const {
  if (!is_open()) return {};
  if (origin().stored()) return Text(origin().info->name());
  return origin().info ? Text(origin().info->id()) : QFileInfo(Text(origin().label)).fileName();
}

void AssetDocument::Open(DocumentState state) {
  steps_ = {{{}, std::move(state)}};
  current_ = 0;
  gesture_ = Gesture::kNone;
  selection_ = {};
  Q_EMIT Opened();
  Q_EMIT Changed();
  Q_EMIT SelectionChanged();
}

void AssetDocument::Commit(const QString& label, DocumentState state, const std::optional<Selection>& selection) {
  const BundlePtr before = this->state().bundle;
  if (state.origin != this->state().origin) EndGesture();
  if (gesture_ != Gesture::kHasStep) ++current_;
  if (gesture_ == Gesture::kBegun) gesture_ = Gesture::kHasStep;
  steps_.resize(current_);
  steps_.push_back({label, std::move(state)});
  Announce(*before, selection);
}

absl::Status AssetDocument::EditBundle(const QString& label, Bundle bundle, const std::optional<Selection>& selection) {
  KEYREEL_RETURN_IF_ERROR(Validate(bundle));
  DocumentState next = state();
  next.bundle = Share(std::move(bundle));
  Commit(label, std::move(next), selection);
  return absl::OkStatus();
}

absl::Status AssetDocument::EditClip(const QString& label, absl::StatusOr<Clip> clip,
                                     const std::optional<Selection>& selection) {
  KEYREEL_RETURN_IF_ERROR(clip.status());
  return EditBundle(label, {skeleton(), bundle().mesh, *std::move(clip), nullptr, bundle().dependencies}, selection);
}

absl::Status AssetDocument::EditKeys(const QString& label, absl::StatusOr<KeyEdit> edit) {
  KEYREEL_RETURN_IF_ERROR(edit.status());
  return EditClip(label, std::move(edit->clip), Selection{.joint = selection_.joint, .keys = std::move(edit->keys)});
}

void AssetDocument::Pose(const QString& label, PoseOffsets pose) {
  std::erase_if(pose, [](const auto& it) { return it.second == Transform(); });
  if (pose == state().pose) return;
  DocumentState next = state();
  next.pose = std::move(pose);
  Commit(label, std::move(next));
}

void AssetDocument::BeginGesture() { gesture_ = Gesture::kBegun; }

void AssetDocument::CancelGesture() {
  if (std::exchange(gesture_, Gesture::kNone) != Gesture::kHasStep) return;
  const BundlePtr before = state().bundle;
  steps_.resize(current_--);
  Announce(*before);
}

void AssetDocument::Undo() {
  if (current_ == 0 || in_gesture()) return;
  Announce(*steps_[current_--].state.bundle);
}

void AssetDocument::Redo() {
  if (current_ + 1 >= steps_.size() || in_gesture()) return;
  Announce(*steps_[current_++].state.bundle);
}

void AssetDocument::MarkPublished(const DocumentState& sent, Asset stored) {
  Origin published = OriginOf(std::move(stored));
  // Edits that were made meanwhile lack whatever the server added, so they stay edits of what was sent.
  const bool untouched = state().bundle == sent.bundle && !in_gesture();
  if (!untouched) published.base = sent.bundle;
  *sent.origin = published;
  if (state().origin != sent.origin) return;
  const BundlePtr before = state().bundle;
  for (HistoryStep& step : steps_) {
    if (step.state.bundle == sent.bundle) step.state.bundle = published.base;
  }
  Announce(*before);
}

void AssetDocument::Select(Selection selection) {
  if (selection == selection_) return;
  selection_ = std::move(selection);
  Q_EMIT SelectionChanged();
}

void AssetDocument::Announce(const Bundle& before, const std::optional<Selection>& selection) {
  const Selection old = std::exchange(selection_, selection ? *selection : StillThere(selection_, before, bundle()));
  Q_EMIT Changed();
  if (old != selection_) Q_EMIT SelectionChanged();
}

}  // namespace keyreel::editor
