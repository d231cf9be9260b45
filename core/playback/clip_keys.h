// A clip's keys, compressed or not, on the joints and curves of a stage.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/playback/stage.h"
#include "keyreel/codec/compressed_clip.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::playback {

// Its interpolation and key layers apply, and none of its other settings.
class ClipKeys {
 public:
  // `own` is the skeleton that `clip` is valid on. Gives FAILED_PRECONDITION if the stage's joints do not fit.
  static absl::StatusOr<ClipKeys> Create(const Skeleton& own, const Clip& clip, Stage& stage);

  void Sample(double seconds, Frame& frame);

  // Readies SampleRoot for one joint of the stage.
  void ChooseRoot(const Clip& clip, int joint);
  Transform SampleRoot(double seconds) const;

  // What a joint is without a track: at the rest of the clip's own skeleton.
  Transform Rest(int joint) const { return Placed(joint, untracked_[joint]); }
  bool HasTrack(int joint, v1::Channel channel) const { return tracked_[joint][channel - v1::CHANNEL_TRANSLATION]; }
  bool Drives(int joint) const { return starts_[joint] != HUGE_VAL; }

 private:
  ClipKeys(const Skeleton& own, Stage& stage);

  void BindTracks(const Clip& clip);
  absl::Status BindCompressed(const Skeleton& own, const Clip& clip);
  void SampleLocals(double seconds, std::vector<Transform>& locals);
  Transform Placed(int joint, const Transform& local) const;

  Stage* stage_;
  // The keys are changes from whatever rest they are played on.
  bool deltas_;
  double length_ = 0;
  // These have an entry for each joint of the stage.
  std::vector<Transform> untracked_;
  std::vector<std::array<bool, 3>> tracked_;
  std::vector<double> starts_;

  std::optional<ClipSampler> sampler_;
  std::optional<CompressedClip> compressed_;
  // For each joint of the stage, the compressed clip's, or -1. Empty if they are the same.
  std::vector<int> sources_;
  LocalPose unpacked_;

  std::vector<size_t> curves_;
  std::vector<float> curve_values_;

  int root_ = 0;
  std::optional<ClipSampler> root_sampler_;
};

}  // namespace keyreel::playback
