#include "client/editor/document/stage.h"

#include <algorithm>
#include <cmath>

#include "client/editor/document/text.h"
#include "core/platform/status.h"
#include "keyreel/model/references.h"

namespace keyreel::editor {

Stage::Stage(const AssetDocument& document) : document_(document) {
  ticker_.setInterval(16);
  ticker_.setTimerType(Qt::PreciseTimer);
  connect(&ticker_, &QTimer::timeout, this, &Stage::Tick);
  connect(&document, &AssetDocument::Opened, this, [this] {
    time_ = 0;
    stand_ins_ = {};
    wardrobe_ = {};
    shown_ = nullptr;
    performer_ = nullptr;
    FollowDocument();
  });
  connect(&document, &AssetDocument::Changed, this, &Stage::FollowDocument);
  connect(&document, &AssetDocument::SelectionChanged, this, [this] {
    if (SelectedSlot() != slot_ && !comparison_) Cast(stand_ins_, std::nullopt).IgnoreError();
  });
}

void Stage::FollowDocument() {
  if (std::exchange(shown_, document_.state().bundle) == document_.state().bundle) return;
  absl::Status status = Cast(stand_ins_, std::nullopt);
  if (status.ok()) return;
  Q_EMIT Failed(Text(status.message()));
  // The bare character can always be shown, and leaves the document within reach of an undo.
  const BundlePtr still = Share({shown_->skeleton, shown_->mesh});
  Cast({.animation = {"The rest pose", still}}, std::nullopt).IgnoreError();
  stand_ins_ = {};
}

// A montage shows the slot that something was last selected in.
std::string Stage::SelectedSlot() const {
  if (document_.composition() == nullptr) return {};
  const v1::Composition* asset = document_.composition();
  if (asset->has_child_montage()) {
    asset = document_.bundle().dependencies.at(asset->child_montage().parent_asset().digest())->composition.get();
  }
  const auto& slots = asset->montage().slots();
  const QString part = Text(document_.selection().part);
  if (part.startsWith("montage.slots.")) return slots[part.section('.', 2, 2).toInt()].name();
  return FreeName(slots, slot_) == slot_ ? "" : slot_;
}

absl::Status Stage::Cast(const StandIns& stand_ins, const std::optional<Comparison>& comparison) {
  std::shared_ptr<Performer> performer;
  std::shared_ptr<Performer> rival;
  if (comparison) {
    KEYREEL_ASSIGN_OR_RETURN(performer,
                             Performer::Create(comparison->first, comparison->first, {.wardrobe = wardrobe_}));
    KEYREEL_ASSIGN_OR_RETURN(rival, Performer::Create(comparison->second, comparison->second, {.wardrobe = wardrobe_}));
  } else {
    BundlePtr motion = stand_ins.animation.bundle ? stand_ins.animation.bundle : shown_;
    if (const BundlePtr& poses = stand_ins.pose_asset.bundle; poses && motion->clip) {
      Bundle driven = *motion;
      *driven.clip->settings.mutable_preview_pose_asset() = AddDependency(*poses, driven.dependencies);
      KEYREEL_RETURN_IF_ERROR(Validate(driven));
      motion = Share(std::move(driven));
    }
    slot_ = SelectedSlot();
    KEYREEL_ASSIGN_OR_RETURN(performer,
                             Performer::Create(motion, stand_ins.mesh.bundle ? stand_ins.mesh.bundle : shown_,
                                               {motion == shown_ ? slot_ : "", stand_ins.base.bundle, wardrobe_}));
  }
  for (Performer* made : {performer.get(), rival.get()}) {
    if (made != nullptr && performer_) made->ContinueFrom(*performer_);
  }
  performer_ = std::move(performer);
  rival_ = std::move(rival);
  stand_ins_ = stand_ins;
  comparison_ = comparison;
  time_ = std::min(time_, length());
  if (live() != nullptr && !playing()) live()->Seek(time_);
  Q_EMIT SceneChanged();
  Q_EMIT TimeChanged();
  return absl::OkStatus();
}

absl::Status Stage::SetStandIns(const StandIns& stand_ins) { return Cast(stand_ins, std::nullopt); }

absl::Status Stage::Compare(const std::optional<Comparison>& comparison) { return Cast(stand_ins_, comparison); }

void Stage::ShowSlot(const std::string& name) {
  if (!comparison_ && std::exchange(slot_, name) != name) Cast(stand_ins_, std::nullopt).IgnoreError();
}

void Stage::Dress(const std::string& id, BundlePtr look) {
  wardrobe_[id] = std::move(look);
  const absl::Status status = Cast(stand_ins_, std::optional(comparison_));
  if (status.ok()) return;
  wardrobe_.erase(id);
  Q_EMIT Failed(Text(status.message()));
}

void Stage::SetParameter(const std::string& name, double value) {
  for (Performer* each : {performer_.get(), rival_.get()}) {
    if (each != nullptr) each->SetParameter(name, value);
  }
  // At rest, a blueprint shows what it would have come to with these parameters all along.
  if (live() != nullptr && !playing() && live()->endless()) live()->Seek(time_);
  Q_EMIT ParameterChanged();
  FollowLive();
}

void Stage::FollowLive() {
  if (live() != nullptr && length() > 0) time_ = live()->time();
  Q_EMIT TimeChanged();
}

void Stage::SetLook(const Look& look) {
  look_ = look;
  Q_EMIT SceneChanged();
}

Figure Stage::figure() const {
  if (comparison_) return performer_->At(time_);
  return live() != nullptr ? performer_->Now(document_.state().pose) : performer_->At(time_, document_.state().pose);
}

double Stage::length() const { return std::max(performer_ ? performer_->length() : 0, rival_ ? rival_->length() : 0); }

FrameRate Stage::frame_rate() const { return document_.clip() ? document_.clip()->frame_rate : FrameRate(); }

int64_t Stage::FrameAt(double seconds) const {
  return std::llround(seconds * frame_rate().PerSecond()) + (document_.clip() ? document_.clip()->first_frame : 0);
}

double Stage::TimeOfFrame(int64_t frame) const { return frame_rate().Seconds(frame - FrameAt(0)); }

void Stage::Seek(double seconds) {
  seconds = std::clamp(seconds, 0.0, length());
  if (live() != nullptr) live()->Seek(seconds);
  if (std::exchange(time_, seconds) != seconds || live() != nullptr) Q_EMIT TimeChanged();
}

void Stage::StepFrames(int frames) {
  SetPlaying(false);
  Seek(TimeOfFrame(FrameAt(time_) + frames));
}

void Stage::SetPlaying(bool playing) {
  playing = playing && length() > 0;
  if (playing) {
    const bool forwards = speed_ * performer_->rate_scale() >= 0;
    if (live() != nullptr ? live()->finished() : time_ == (forwards ? length() : 0)) Seek(forwards ? 0 : length());
    since_tick_.start();
    ticker_.start();
  } else if (ticker_.isActive()) {
    ticker_.stop();
    // So that a key that is set now lands on a frame.
    if (time_ < length() && live() == nullptr) Seek(NearestFrameTime(time_));
  }
  Q_EMIT PlayingChanged();
}

void Stage::Tick() {
  const double elapsed = static_cast<double>(since_tick_.nsecsElapsed()) * 1e-9;
  since_tick_.start();
  if (Player* player = live()) {
    player->set_loop(loop_);
    player->set_speed(speed_);
    player->Advance(elapsed);
    FollowLive();
    if (player->finished()) loop_ ? player->Restart() : SetPlaying(false);
    return;
  }
  const double next = time_ + elapsed * speed_ * performer_->rate_scale();
  if (loop_ && length() > 0) return Seek(next - length() * std::floor(next / length()));
  Seek(next);
  if (next < 0 || next >= length()) SetPlaying(false);
}

}  // namespace keyreel::editor
