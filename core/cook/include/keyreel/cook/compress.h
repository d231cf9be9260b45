// Compression that keeps a bound on the error. keyreel/codec/compressed_clip.h plays the result, and has Decompress.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "keyreel/codec/compressed_clip.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

struct CompressOptions {
  // The most that a point on a joint's shell may move at any frame, in metres of world space. The clip's
  // compression_error_threshold_scale divides it.
  double max_error = v1::BoneCompression().max_error();
  // How far those points are from their joint, along each of its axes, in metres.
  double shell_distance = v1::BoneCompression().shell_distance();
  v1::Layout layout = v1::BoneCompression().layout();
  // The most that a curve's value may change at any frame.
  double max_curve_error = v1::CurveCompression().max_error();

  // At most one of these replaces the clip's own frames: frames at this rate, or this many (2 or more) at equal
  // intervals. The first is at 0, and the last at the clip's length.
  std::optional<FrameRate> frame_rate;
  std::optional<uint32_t> frame_count;
};

struct WorstError {
  double error = 0;
  // Of a joint or a curve. Empty if there was nothing to measure.
  std::string name;
  double seconds = 0;
  // The last frame at or before that time, from 0, among the frames that were compressed.
  uint32_t frame = 0;
};

// Every error was measured by playing the result.
struct CompressReport {
  // Of Clip::compressed.
  uint64_t bytes = 0;
  // The same frames as float32: 40 bytes a joint and 4 a curve.
  uint64_t raw_bytes = 0;
  uint32_t frames = 0;
  // max_error, after the clip's scale.
  double bound = 0;
  // Within the bounds.
  WorstError at_frames;
  WorstError curves_at_frames;
  // Not bounded: whatever the source does between frames, bar a jump, is played as a straight line.
  WorstError between_frames;
  WorstError curves_between_frames;

  double ratio() const { return static_cast<double>(raw_bytes) / static_cast<double>(bytes); }
};

struct Compressed {
  // The source's outline, with Clip::compressed in place of its tracks, layers and curves.
  Clip clip;
  CompressReport report;
};

// Compresses what `clip` plays: its layers and interpolation are applied, while root locks and additives are left to
// the player. The bound holds under the clip's lock, and for an additive over its own base. Both arguments must be
// valid; a compressed clip is compressed again from what it plays. A bound that float32 cannot meet is
// INVALID_ARGUMENT, and the message gives the smallest that it can. Uses one thread, and gives the same bytes each
// time.
absl::StatusOr<Compressed> Compress(const Skeleton& skeleton, const Clip& clip, const CompressOptions& options = {});

}  // namespace keyreel
