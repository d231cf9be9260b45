// Playing what keyreel/cook/compress.h makes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/local_pose.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// The poses and curves in Clip::compressed. Immutable, cheap to copy, and safe to use from many threads.
// Sampling takes any time in any order, clamps it to the clip, does not allocate, and gives the same bits on every
// processor. A time within a microsecond of a frame is that frame.
class CompressedClip {
 public:
  // Checks everything, so that sampling never reads out of bounds and gives finite numbers. Damage is INVALID_ARGUMENT,
  // and a newer format UNIMPLEMENTED. The runtime layout is then read in place; the packed one is unpacked here.
  static absl::StatusOr<CompressedClip> Open(std::shared_ptr<const std::string> bytes);

  // Those of the skeleton that it was compressed on, in the same order.
  size_t joint_count() const;
  // In the order of Clip::curves.
  const std::vector<std::string>& curve_names() const;

  // Writes every joint; whatever had no track is at rest. A `pose` of another size is resized first, which allocates.
  void SamplePose(double seconds, LocalPose& pose) const;
  // What SamplePose gives for a `joint` below joint_count().
  Transform SampleJoint(double seconds, size_t joint) const;
  // Writes one value for each of curve_names().
  void SampleCurves(double seconds, absl::Span<float> values) const;

  // The time from which the source had a track on `joint`: -infinity as a rule, infinity if it had none, and its first
  // key's time under Clip::tracks_start_at_first_key.
  double DrivenFrom(size_t joint) const;
  // Whether the source had a track, in any layer that played, for that channel of `joint`.
  bool HadTrack(size_t joint, v1::Channel channel) const;

 private:
  struct PoseIndex;
  struct Stream;
  friend absl::StatusOr<Clip> Decompress(const Skeleton& skeleton, const Clip& clip);

  // Where a pose's bytes are. This is here rather than behind a pointer, so that the waits for a clip that is not in
  // the cache overlap.
  struct Guide {
    const PoseIndex* index = nullptr;
    const uint8_t* knots = nullptr;
    // These offsets are from `index`.
    uint32_t lanes = 0;
    uint32_t segments = 0;
    uint32_t knot_bytes = 0;
    // A time's place among the segments is seconds * pace + start, up to `end`.
    float pace = 0;
    float start = 0;
    float end = 0;
    float marks_per_segment = 0;
    // From `knots` to the rows at evenly spaced places.
    std::array<uint32_t, 17> marks{};

    void Fetch(double seconds) const;
  };

  explicit CompressedClip(std::shared_ptr<const Stream> stream);

  std::shared_ptr<const Stream> stream_;
  Guide guide_;
};

// The clip with plain tracks and curves, which have a key wherever the compressed ones have a sample. A clip that is
// not compressed comes back as it is. `skeleton` is the one that it was compressed on.
absl::StatusOr<Clip> Decompress(const Skeleton& skeleton, const Clip& clip);

}  // namespace keyreel
