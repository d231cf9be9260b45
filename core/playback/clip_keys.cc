#include "core/playback/clip_keys.h"

#include <algorithm>
#include <cmath>

#include "core/platform/status.h"

namespace keyreel::playback {
namespace {

ClipSampler::Options OptionsOf(const Clip& clip) {
  return {.step = clip.settings.interpolation() == v1::INTERPOLATION_STEP, .layers = true};
}

bool HasTrackOn(const std::map<TrackTarget, TrackPtr>& tracks, const std::string& joint) {
  const auto track = tracks.lower_bound({joint, v1::CHANNEL_UNSPECIFIED});
  return track != tracks.end() && track->first.joint == joint;
}

// A skeleton may have gained joints since the character was fetched, and a clip that ignores them still fits.
absl::Status CheckJoints(const Skeleton& own, const Clip& clip, const Stage& stage) {
  Skeleton needed{.joints = own.joints, .placeholder = own.placeholder};
  const auto spare = [&](const std::string& joint) {
    return !stage.joints().contains(joint) && !HasTrackOn(clip.tracks, joint) &&
           std::none_of(clip.layers.begin(), clip.layers.end(),
                        [&](const KeyLayer& layer) { return HasTrackOn(layer.tracks, joint); });
  };
  while (needed.joints.size() > 1 && !clip.compressed && spare(needed.joints.back().name)) needed.joints.pop_back();
  return CheckFit(needed, stage.skeleton());
}

}  // namespace

ClipKeys::ClipKeys(const Skeleton& own, Stage& stage)
    : stage_(&stage),
      deltas_(own.placeholder && !stage.skeleton().placeholder),
      untracked_(deltas_ ? std::vector<Transform>(stage.rest().size()) : stage.rest()),
      tracked_(untracked_.size()),
      starts_(untracked_.size(), HUGE_VAL) {
  for (const Joint& joint : own.joints) {
    const auto found = stage.joints().find(joint.name);
    if (found != stage.joints().end()) untracked_[found->second] = Normalized(joint.rest);
  }
}

absl::StatusOr<ClipKeys> ClipKeys::Create(const Skeleton& own, const Clip& clip, Stage& stage) {
  KEYREEL_RETURN_IF_ERROR(CheckJoints(own, clip, stage));
  ClipKeys keys(own, stage);
  keys.length_ = clip.length;
  if (clip.compressed) {
    KEYREEL_RETURN_IF_ERROR(keys.BindCompressed(own, clip));
  } else {
    keys.BindTracks(clip);
  }
  for (const std::string& name : clip.compressed ? keys.compressed_->curve_names() : keys.sampler_->curve_names()) {
    keys.curves_.push_back(stage.CurveIndex(name));
  }
  keys.curve_values_.resize(keys.curves_.size());
  return keys;
}

void ClipKeys::BindTracks(const Clip& clip) {
  sampler_.emplace(stage_->skeleton(), clip, OptionsOf(clip));
  const auto note = [&](const std::map<TrackTarget, TrackPtr>& tracks, bool late) {
    for (const auto& [target, track] : tracks) {
      const int joint = stage_->joints().at(target.joint);
      tracked_[joint][target.channel - v1::CHANNEL_TRANSLATION] = true;
      starts_[joint] = std::min(starts_[joint], late ? track->times().front() : -HUGE_VAL);
    }
  };
  note(clip.tracks, clip.tracks_start_at_first_key);
  for (const KeyLayer& layer : clip.layers) {
    if (!layer.muted) note(layer.tracks, false);
  }
}

absl::Status ClipKeys::BindCompressed(const Skeleton& own, const Clip& clip) {
  KEYREEL_ASSIGN_OR_RETURN(compressed_, CompressedClip::Open(clip.compressed));
  const size_t count = compressed_->joint_count();
  if (count > own.joints.size()) {
    return Invalid("the clip was compressed for ", count, " joints, but its skeleton has ", own.joints.size(),
                   ". Use the skeleton that it came with.");
  }
  sources_.assign(untracked_.size(), -1);
  bool same = count == sources_.size() && !deltas_;
  for (size_t source = 0; source < count; ++source) {
    const int joint = stage_->joints().at(own.joints[source].name);
    sources_[joint] = static_cast<int>(source);
    same = same && sources_[joint] == joint;
    starts_[joint] = compressed_->DrivenFrom(source);
    for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION, v1::CHANNEL_SCALE}) {
      tracked_[joint][channel - v1::CHANNEL_TRANSLATION] = compressed_->HadTrack(source, channel);
    }
  }
  if (same) sources_.clear();
  unpacked_ = LocalPose(same ? 0 : count);
  return absl::OkStatus();
}

Transform ClipKeys::Placed(int joint, const Transform& local) const {
  if (!deltas_) return local;
  const Transform& rest = stage_->rest()[joint];
  return {rest.translation + rest.rotation * (rest.scale * local.translation), rest.rotation * local.rotation,
          rest.scale * local.scale};
}

void ClipKeys::SampleLocals(double seconds, std::vector<Transform>& locals) {
  locals = untracked_;
  if (sampler_) return sampler_->SamplePose(seconds, absl::MakeSpan(locals));
  compressed_->SamplePose(seconds, unpacked_);
  for (size_t joint = 0; joint < locals.size(); ++joint) {
    if (sources_[joint] >= 0) locals[joint] = unpacked_.Get(sources_[joint]);
  }
}

void ClipKeys::Sample(double seconds, Frame& frame) {
  seconds = std::clamp(seconds, 0.0, length_);
  if (compressed_ && sources_.empty()) {
    compressed_->SamplePose(seconds, frame.pose);
  } else {
    std::vector<Transform>& locals = stage_->scratch_transforms();
    SampleLocals(seconds, locals);
    for (size_t joint = 0; joint < locals.size(); ++joint) {
      frame.pose.Set(joint, Placed(static_cast<int>(joint), locals[joint]));
    }
  }
  for (size_t joint = 0; joint < starts_.size(); ++joint) {
    frame.joint_weights[joint] = starts_[joint] <= seconds + kKeyTolerance ? 1 : 0;
  }
  stage_->ClearCurves(frame);
  if (curves_.empty()) return;
  if (sampler_) sampler_->SampleCurves(seconds, absl::MakeSpan(curve_values_));
  if (compressed_) compressed_->SampleCurves(seconds, absl::MakeSpan(curve_values_));
  for (size_t curve = 0; curve < curves_.size(); ++curve) {
    frame.curves[curves_[curve]] = curve_values_[curve];
    frame.curve_weights[curves_[curve]] = 1;
  }
}

void ClipKeys::ChooseRoot(const Clip& clip, int joint) {
  root_ = joint;
  const Skeleton alone{.joints = {{.name = stage_->skeleton().joints[joint].name}}};
  if (!compressed_) root_sampler_.emplace(alone, clip, OptionsOf(clip));
}

Transform ClipKeys::SampleRoot(double seconds) const {
  Transform local = untracked_[root_];
  if (root_sampler_) {
    root_sampler_->SamplePose(seconds, {&local, 1});
  } else if (const int source = sources_.empty() ? root_ : sources_[root_]; source >= 0) {
    local = compressed_->SampleJoint(seconds, source);
  }
  return Placed(root_, local);
}

}  // namespace keyreel::playback
