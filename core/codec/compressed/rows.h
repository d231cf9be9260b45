// The runtime layout's channels: a coarse spline through each, and a row of bits for each sample that corrects it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/codec/compressed/lattice.h"
#include "core/codec/fields.h"

namespace keyreel {

// The knots that shape one segment.
inline constexpr int kTaps = 3;

// A knot is 16 bits: a signed control point above the code of a width. A segment's widths are in its first knots.
inline constexpr int kWidthBits = 4;
inline constexpr int kWidthMask = (1 << kWidthBits) - 1;
// A field of 25 bits lies within four bytes wherever it starts.
alignas(16) inline constexpr std::array<uint8_t, 16> kWidths = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 18, 25};

// What control points are multiplied by has at most this many significant bits.
inline constexpr int kScaleBits = 8;

// A segment has at most this many samples.
inline constexpr uint32_t kMaxSegmentSamples = 64;

// Vector loads run at most this far past the last row, so a stream ends with as many spare bytes.
inline constexpr size_t kRowPadding = 64;

// Channels are decoded this many at a time.
inline constexpr size_t kBlockChannels = 16;

// The weights of a uniform quadratic B-spline, `along` a segment from 0 to 1.
inline std::array<float, kTaps> SplineWeights(float along) {
  const float first = 0.5F * (1 - along) * (1 - along);
  const float last = 0.5F * along * along;
  return {first, 1 - first - last, last};
}

// The channels of a stream, in place.
struct Rows {
  struct Segment {
    // From `bits` to where its first row is, or would be if the segment were whole.
    int32_t offset;
    uint32_t row_bytes;
  };

  struct alignas(64) Block {
    // The upper halves of two floats, whose lower halves are zero: a channel's step, above what its knots are
    // multiplied by, in steps.
    std::array<uint32_t, kBlockChannels> factors{};
  };

  const uint8_t* knots = nullptr;
  const uint8_t* bits = nullptr;
  const Segment* segments = nullptr;
  const Block* blocks = nullptr;
  uint32_t channels = 0;
  // A segment has 1 << shift samples, and the first lacks `phase` of them.
  uint32_t shift = 0;
  uint32_t phase = 0;
  // 1 over a segment's samples.
  float pace = 0;
};

// Rows, and the tables that they point to.
struct IndexedRows {
  IndexedRows() = default;
  IndexedRows(IndexedRows&&) = default;
  IndexedRows& operator=(IndexedRows&&) = default;

  Rows rows;
  std::vector<Rows::Segment> segments;
  std::vector<Rows::Block> blocks;
};

struct ChannelRange {
  // As StorableStep gives.
  float step;
  // Either side of zero, after multiplying by the step.
  float most;
};

// Points into the bytes of `fields`, which must go on for kRowPadding after what this takes.
absl::StatusOr<IndexedRows> ReadRows(FieldReader& fields, size_t samples, absl::Span<const ChannelRange> channels);

enum class RowEffort { kQuick, kSmallest };

// Gives OUT_OF_RANGE if a channel leaps by more steps than a field holds.
absl::Status PutRows(absl::Span<const Channel> channels, RowEffort effort, std::string& out);

}  // namespace keyreel
