// Sharing a character's joints and curves among tracks, by priority.
#pragma once

#include <string>
#include <vector>

#include "core/playback/stage.h"

namespace keyreel::playback {

// What one track puts into a mix.
struct MixInput {
  // Null if it has no weight.
  const Frame* frame = nullptr;
  v1::AdditiveType additive = v1::ADDITIVE_TYPE_NONE;
  v1::Priority priority = v1::PRIORITY_ACTION;
  float weight = 0;
  // For each of the frame's curves, the stage's.
  std::vector<size_t> curves;
  // Set by the mix: how much of it each joint took.
  std::vector<float> shares;
};

class TrackMixer {
 public:
  explicit TrackMixer(Skeleton skeleton);

  const Stage& stage() const { return stage_; }
  const Frame& frame() const { return frame_; }

  // Readies an input for frames with these curves.
  void Fit(const std::vector<std::string>& curve_names, MixInput& input);

  // From the highest priority down, each takes its weight of what those above have left, and the rest pose takes the
  // remainder. Additives are added last, on what the priorities above theirs have left. Does not allocate.
  void Mix(absl::Span<MixInput* const> inputs);

 private:
  void MixPriority(v1::Priority priority, absl::Span<MixInput* const> inputs);

  Stage stage_;
  Frame& frame_;
  Frame& rest_;
  // In its weights: what is left of each joint and curve, and the total that one priority asks for.
  Frame& left_;
  Frame& asked_;
};

}  // namespace keyreel::playback
