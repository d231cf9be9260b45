// A clip as it plays at the times that compression keeps.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/codec/compressed/timeline.h"
#include "keyreel/cook/compress.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {

struct Frames {
  Timeline timeline;
  // When each sample was taken: its own time or, for the near side of a jump, just before.
  std::vector<double> times;
  // The sample that an additive is a difference from. It is kept exactly, since its error would be in every frame.
  std::optional<size_t> anchor;
  // Times between samples at which the source has a key.
  std::vector<double> skipped_keys;

  size_t joints = 0;
  // Sample after sample. Rotations are of unit length.
  std::vector<Transform> poses;
  // Curve after curve.
  std::vector<std::vector<float>> curves;

  size_t size() const { return times.size(); }
  absl::Span<const Transform> Pose(size_t sample) const { return {&poses[sample * joints], joints}; }
  const Transform& At(size_t sample, size_t joint) const { return poses[sample * joints + joint]; }
};

// `sampler` plays `clip` on `skeleton`.
absl::StatusOr<Frames> SampleFrames(const Skeleton& skeleton, const Clip& clip, const ClipSampler& sampler,
                                    const CompressOptions& options);

}  // namespace keyreel
