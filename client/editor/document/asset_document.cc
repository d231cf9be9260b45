#include "client/editor/document/asset_document.h"

#include <QFileInfo>

#include "absl/algorithm/container.h"
#include "client/editor/document/text.h"
#include "core/edit/skeleton_edits.h"
#include "core/model/id.h"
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
  if (!after.composition || FindPart(*after.composition, selection.part) == nullptr) selection.part.clear();
  if (!before.clip || !after.clip)
    return {.joint = selection.joint, .socket = selection.socket, .part = selection.part};
  if (selection.event && before.clip->events != after.clip->events) selection.event.reset();
  std::erase_if(selection.keys,
                [&](const auto& it) { return FindTrack(*before.clip, it.first) != FindTrack(*after.clip, it.first); });
  return selection;
}

bool IsOneOfSeveral(const AssetDocument& document) {
  const v1::ImportOptions& options = document.origin().provenance().import_options();
  return document.clip() != nullptr && (options.has_clip() || options.has_clip_index());
}

// Whether the server gave a version more than was sent: a shared skeleton's sockets, or what a clip inherited.
bool HasAdditions(const Bundle& sent, const Bundle& stored) {
  if (!SameSocketsAndSettings(sent.skeleton, stored.skeleton)) return true;
  return sent.clip && stored.clip &&
         (sent.clip->events != stored.clip->events || sent.clip->curves.size() != stored.clip->curves.size() ||
          sent.clip->layers.size() != stored.clip->layers.size() ||
          sent.clip->attributes.size() != stored.clip->attributes.size() ||
          sent.clip->settings.SerializeAsString() != stored.clip->settings.SerializeAsString());
}

}  // namespace

QString AssetDocument::name() const {
  if (!is_open()) return {};
  if (origin().stored()) return Text(origin().info->name());
  if (origin().info) return Text(origin().info->id());
  return QFileInfo(Text(origin().label)).fileName() + (IsOneOfSeveral(*this) ? ": " + Text(clip()->name) : "");
}

QString AssetDocument::stem() const {
  if (origin().stored()) return name().section('/', -1);
  return Text(ToNameSegment(IsOneOfSeveral(*this) ? clip()->name
                                                  : QFileInfo(Text(origin().label)).completeBaseName().toStdString()));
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
  const JointIndex joints = next.pose.empty() ? JointIndex() : IndexJoints(next.bundle->skeleton);
  std::erase_if(next.pose, [&](const auto& it) { return !joints.contains(it.first); });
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
  const auto published = std::make_shared<Origin>(OriginOf(std::move(stored)));
  // Other steps lack whatever the server added, and that must not be taken for their having removed it.
  const bool additions = HasAdditions(*sent.bundle, *published->base);
  *sent.origin = *published;
  if (additions) {
    sent.origin->base = sent.bundle;
    sent.origin->base_lacks_additions = true;
  }
  if (state().origin != sent.origin) return;
  const BundlePtr before = state().bundle;
  for (HistoryStep& step : steps_) {
    if (step.state.bundle != sent.bundle || step.state.origin != sent.origin) continue;
    step.state.bundle = published->base;
    if (additions) step.state.origin = published;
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
