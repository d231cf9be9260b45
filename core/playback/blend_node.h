// Sequences mixed by weight and played in step: a blend space, or a clip or composite as one with a single sample.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/playback/blend_weights.h"
#include "core/playback/node.h"
#include "core/playback/stage.h"

namespace keyreel::playback {

class BlendNode final : public Node {
 public:
  BlendNode(const v1::ClipSettings& settings, std::unique_ptr<Sequence> only);
  // Each of `samples` has its rate worked in.
  BlendNode(const v1::ClipSettings& settings, const v1::BlendSpace& space,
            std::vector<std::unique_ptr<Sequence>> samples, Stage& stage);

  void SetInput(size_t index, double value) override;
  void set_loop(bool loop) override;
  v1::AdditiveType additive() const override { return heads_.front().sequence().additive(); }
  double length() const override;
  double time() const override;
  bool finished() const override;
  void Restart() override { Seek(rate() < 0 ? length() : 0); }
  void Seek(double seconds) override;
  Stride Advance(double seconds, const Cue& cue) override;
  void Leave(const Cue& cue) override;
  void Evaluate(Form form, Frame& frame) override;
  RootMotion MotionSinceStart() override;

  // For a sync group, as Playhead has them.
  MarkerNames marker_names() { return heads_.front().markers().Names(); }
  void KeepMarkers(const MarkerNames& names);
  Beat beat() const { return heads_[leader_].beat(); }
  void Join(const Beat& leader);
  Stride Follow(const Beat& leader, const Cue& cue);

 private:
  void FindMarkers();
  // Brings the samples that have weight into step, and makes the heaviest that can move the leader.
  void Align();
  void AlignAfterJump();
  bool MixesMotion() const;
  // How many cells of the mixing grid its length is divided into.
  double Cells() const;
  void StartCell();
  Cue CueFor(const Share& share, const Cue& cue) const;
  // Moves the leader with `lead`, and the rest after it.
  template <typename Lead>
  Stride Step(const Cue& cue, const Lead& lead);

  std::vector<Playhead> heads_;
  std::vector<bool> in_step_;
  // Since the present cell of the mixing grid began: the motion of each sample, and their mix.
  std::vector<RootMotion> gathered_;
  RootMotion reported_;
  std::optional<BlendWeights> weights_;
  Shares shares_ = {{}};
  // It is always in step.
  int leader_ = 0;
  v1::BlendEvents events_from_ = v1::BLEND_EVENTS_ALL;
  // Both are null for a clip or composite.
  const Stage* stage_ = nullptr;
  Frame* sample_frame_ = nullptr;
};

}  // namespace keyreel::playback
