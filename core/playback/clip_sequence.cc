#include "core/playback/clip_sequence.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/platform/status.h"
#include "core/playback/clip_keys.h"
#include "core/playback/frame_mixing.h"
#include "core/playback/retargeting.h"
#include "core/playback/travel.h"
#include "keyreel/playback/blend.h"
#include "keyreel/playback/world.h"

namespace keyreel::playback {

class StagedClip {
 public:
  StagedClip(const Skeleton& own, const Clip& clip, ClipKeys keys, Stage& stage)
      : stage_(stage),
        keys_(std::move(keys)),
        retargeting_(own, clip.settings, keys_, stage),
        events_(std::make_shared<const EventList>(clip.events, clip.length)),
        length_(clip.length),
        additive_(clip.settings.additive_anim_type()) {}

  absl::Status PrepareRoot(const Skeleton& own, const Clip& clip) {
    const v1::ClipSettings& settings = clip.settings;
    if (!settings.enable_root_motion() && !settings.force_root_lock()) return absl::OkStatus();
    const auto root = stage_.joints().find(RootJoint(clip, own));
    if (root == stage_.joints().end()) return absl::FailedPreconditionError("the skeleton lacks its root joint.");
    if (settings.enable_root_motion()) PrepareTravel(root->second, settings.use_normalized_root_motion_scale());
    root_ = root->second;
    keys_.ChooseRoot(clip, root_);
    if (settings.root_motion_root_lock() == v1::ROOT_LOCK_REF_POSE) lock_ = stage_.rest()[root_];
    if (settings.root_motion_root_lock() == v1::ROOT_LOCK_ANIM_FIRST_FRAME) lock_ = RootAt(0);
    return absl::OkStatus();
  }

  absl::Status PrepareBase(const Clip& clip, const Dependency* base) {
    if (additive_ == v1::ADDITIVE_TYPE_NONE) return absl::OkStatus();
    base_ = &stage_.NewFrame();
    const v1::BasePose type = clip.settings.ref_pose_type();
    const int frame = clip.settings.ref_frame_index();
    if (type == v1::BASE_POSE_REF_POSE) {
      for (size_t joint = 0; joint < base_->pose.size(); ++joint) {
        base_->pose.Set(joint, keys_.Rest(static_cast<int>(joint)));
      }
    } else if (type == v1::BASE_POSE_LOCAL_ANIM_FRAME) {
      keys_.Sample(clip.frame_rate.Seconds(frame), *base_);
    } else {
      KEYREEL_ASSIGN_OR_RETURN(ClipKeys keys,
                               About("ref_pose_seq", ClipKeys::Create(*base->skeleton, *base->clip, stage_)));
      keys.Sample(base->clip->frame_rate.Seconds(frame), *base_);
      base_length_ = base->clip->length;
      if (type == v1::BASE_POSE_ANIM_SCALED) moving_base_ = std::move(keys);
    }
    Lock(*base_);
    return absl::OkStatus();
  }

  void Evaluate(double seconds, Form form, Frame& frame) {
    keys_.Sample(seconds, frame);
    if (form == Form::kAbsolute || base_ == nullptr) {
      retargeting_.Apply(frame.pose);
      return Lock(frame);
    }
    Lock(frame);
    if (moving_base_) {
      moving_base_->Sample(length_ > 0 ? seconds / length_ * base_length_ : 0, *base_);
      Lock(*base_);
    }
    if (additive_ == v1::ADDITIVE_TYPE_MESH_SPACE) {
      MakeMeshSpaceAdditive(stage_.skeleton(), base_->pose, frame.pose, stage_.scratch_pose());
    } else {
      MakeAdditive(base_->pose, frame.pose);
    }
    AddCurves(*base_, -1, frame);
    retargeting_.ApplyToDifference(frame.pose);
  }

  RootMotion Travel(double from, double to) const {
    return travels_ && from != to ? Between(CharacterAt(from), CharacterAt(to)) : RootMotion();
  }

  double length() const { return length_; }
  v1::AdditiveType additive() const { return additive_; }
  bool Drives(int joint) const { return keys_.Drives(joint); }
  const std::shared_ptr<const EventList>& events() const { return events_; }

 private:
  // Motion is in the character's space, so the joints above the root count, as the clip starts them.
  void PrepareTravel(int root, bool normalized) {
    travels_ = true;
    normalized_ = normalized;
    stage_.NoteRootJoint(root);
    Frame start;
    stage_.Clear(false, start);
    Evaluate(0, Form::kAbsolute, start);
    std::vector<WorldTransform> world(start.pose.size());
    LocalToWorld(stage_.skeleton(), start.pose, absl::MakeSpan(world));
    if (const int parent = stage_.skeleton().joints[root].parent; parent != Joint::kNoParent) above_ = world[parent];
    rest_ = Attach(above_, stage_.rest()[root]);
  }

  Transform RootAt(double seconds) const { return retargeting_.Apply(root_, keys_.SampleRoot(seconds)); }

  // Where a character whose root is at rest has to stand for it to be where the clip has it.
  RootMotion CharacterAt(double seconds) const {
    const WorldTransform root = Attach(above_, RootAt(seconds));
    RootMotion place{.rotation = root.rotation * glm::conjugate(rest_.rotation)};
    for (int axis = 0; axis < 3 && !normalized_; ++axis) {
      if (rest_.own_scale[axis] != 0) place.scale[axis] = root.own_scale[axis] / rest_.own_scale[axis];
    }
    place.position = root.position - place.rotation * (place.scale * rest_.position);
    return place;
  }

  void Lock(Frame& frame) const {
    if (root_ == Joint::kNoParent) return;
    frame.pose.Set(root_, lock_);
    frame.joint_weights[root_] = 1;
  }

  Stage& stage_;
  ClipKeys keys_;
  Retargeting retargeting_;
  std::shared_ptr<const EventList> events_;
  double length_;

  v1::AdditiveType additive_;
  Frame* base_ = nullptr;
  std::optional<ClipKeys> moving_base_;
  double base_length_ = 0;

  // The joint that is locked, if one is.
  int root_ = Joint::kNoParent;
  Transform lock_;
  bool travels_ = false;
  bool normalized_ = true;
  WorldTransform above_;
  WorldTransform rest_;
};

namespace {

class ClipSequence final : public Sequence {
 public:
  explicit ClipSequence(std::shared_ptr<StagedClip> clip) : clip_(std::move(clip)), events_(clip_->events()) {}

  double length() const override { return clip_->length(); }
  v1::AdditiveType additive() const override { return clip_->additive(); }
  bool Drives(int joint) const override { return clip_->Drives(joint); }
  std::vector<SyncMarker> Markers() const override { return MarkersAmong(events_.events(), length()); }

  void Evaluate(Moment moment, Form form, Frame& frame) override { clip_->Evaluate(moment.seconds, form, frame); }
  RootMotion Travel(double from, double to) override { return clip_->Travel(from, to); }
  void Fire(double from, double to, const Cue& cue) override { events_.Play(from, to, cue); }
  void Leave(const Cue& cue) override { events_.Leave(cue); }

 private:
  std::shared_ptr<StagedClip> clip_;
  EventCursor events_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<StagedClip>> StageClip(const Skeleton& own, const Clip& clip, const Dependency* base,
                                                      Stage& stage) {
  KEYREEL_ASSIGN_OR_RETURN(ClipKeys keys, ClipKeys::Create(own, clip, stage));
  auto staged = std::make_shared<StagedClip>(own, clip, std::move(keys), stage);
  KEYREEL_RETURN_IF_ERROR(staged->PrepareRoot(own, clip));
  KEYREEL_RETURN_IF_ERROR(staged->PrepareBase(clip, base));
  return staged;
}

std::unique_ptr<Sequence> NewClipSequence(std::shared_ptr<StagedClip> clip) {
  return std::make_unique<ClipSequence>(std::move(clip));
}

}  // namespace keyreel::playback
