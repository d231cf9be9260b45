// Turning the rows of a MOTION section into tracks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/formats/bvh/hierarchy.h"

namespace keyreel::bvh {

// A track holds one key until it changes, and only then takes the memory for every frame.
class Frames {
 public:
  // `hierarchy` must outlive this. No more than `most_frames` will be added.
  Frames(const Hierarchy& hierarchy, double unit, size_t most_frames);

  size_t size() const { return size_; }

  // `row` has a finite value for each column.
  absl::Status Add(absl::Span<const double> row);

  // Keys are at the clip's frame rate. There must be a frame.
  absl::Status MoveInto(Clip& clip) &&;

 private:
  using Key = std::array<float, kRotationWidth>;

  struct GrowingTrack {
    int joint;
    v1::Channel channel;
    std::vector<size_t> columns;
    Key last{};
    // Empty while every key is `last`.
    std::vector<float> values;
  };

  Key RotationKey(const GrowingTrack& track, absl::Span<const double> row) const;
  absl::StatusOr<Key> VectorKey(const GrowingTrack& track, absl::Span<const double> row) const;
  absl::Status Append(const Key& key, GrowingTrack& track);

  const Hierarchy& hierarchy_;
  double unit_;
  size_t most_frames_;
  std::vector<GrowingTrack> tracks_;
  size_t size_ = 0;
  uint64_t reserved_bytes_ = 0;
};

}  // namespace keyreel::bvh
