// Weighted means of frames of one stage. Nothing here allocates.
#pragma once

#include "absl/types/span.h"
#include "keyreel/playback/player.h"

namespace keyreel::playback {

void ClearFrameSum(Frame& sum);

// For a blend, where what a frame does not drive counts as at rest, or 0. The weights must total 1, and the sum then
// needs NormalizeRotations.
void AddWhole(const Frame& frame, float weight, Frame& sum);

// For an overlay, where what a frame does not drive is left to the frame underneath. The weights may total less than 1,
// and FillFrom ends the sum. A `mask` stands in for the frame's joint_weights.
void AddDriven(const Frame& frame, float weight, Frame& sum, absl::Span<const float> mask = {});
void FillFrom(const Frame& under, Frame& sum);

// Adds `weight` of the curves of `frame` to those of `to`, which then drives whatever either did.
void AddCurves(const Frame& frame, float weight, Frame& to);

}  // namespace keyreel::playback
