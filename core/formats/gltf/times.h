// Key times as glTF holds them, in single precision, and as a clip does.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/key_times.h"

namespace keyreel::gltf {

// The nearest floats that still increase.
std::vector<float> ToFloatTimes(const KeyTimes& times);

// Refuses NaN and times that go back. Gives whether a time repeats.
absl::StatusOr<bool> CheckTimes(absl::Span<const float> times);

// How the times of an animation's samplers become those of a clip.
struct Timeline {
  FrameRate rate;
  // Every time is a frame's, rounded.
  bool on_frames = false;
  // What becomes time 0.
  double start = 0;
  int64_t first_frame = 0;

  // A time that repeats is moved just after the one before.
  KeyTimes Place(absl::Span<const float> times) const;
};

// `inputs` have passed CheckTimes. With a `known` rate the times are a clip's own already, and keep their zero.
// Without, the clip starts at its first key.
Timeline FindTimeline(absl::Span<const absl::Span<const float>> inputs, std::optional<FrameRate> known);

}  // namespace keyreel::gltf
