#include "core/codec/compressed/rows.h"

#include <algorithm>
#include <bit>

#include "core/platform/status.h"

namespace keyreel {
namespace {

// With it, a prediction and a correction add up within 32 bits.
constexpr uint64_t kMaxScale = 1 << 19;

}  // namespace

absl::StatusOr<IndexedRows> ReadRows(FieldReader& fields, size_t samples, absl::Span<const ChannelRange> channels) {
  IndexedRows indexed;
  Rows& rows = indexed.rows;
  if (channels.empty()) return indexed;
  rows.channels = static_cast<uint32_t>(channels.size());
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t shift, fields.Varint(std::countr_zero(kMaxSegmentSamples)));
  const uint32_t span = 1 << shift;
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t phase, fields.Varint(span - 1));
  rows.shift = static_cast<uint32_t>(shift);
  rows.phase = static_cast<uint32_t>(phase);
  rows.pace = 1 / static_cast<float>(span);
  std::vector<double> scales;
  indexed.blocks.resize((channels.size() + kBlockChannels - 1) / kBlockChannels);
  for (size_t channel = 0; channel < channels.size(); ++channel) {
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t scale, fields.Varint(kMaxScale));
    const auto factor = std::bit_cast<uint32_t>(static_cast<float>(scale) / (1 << kWidthBits));
    if (factor % (1 << 16) != 0) return Invalid("a spline's scale has too many bits.");
    scales.push_back(static_cast<double>(scale));
    indexed.blocks[channel / kBlockChannels].factors[channel % kBlockChannels] =
        std::bit_cast<uint32_t>(channels[channel].step) | factor >> 16;
  }

  const size_t end = samples + phase;
  const size_t segments = (end + span - 1) / span;
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view knots, fields.Bytes((segments + kTaps - 1) * channels.size() * 2));
  rows.knots = reinterpret_cast<const uint8_t*>(knots.data());
  indexed.segments.reserve(segments);
  std::vector<uint8_t> widest(channels.size());
  int64_t offset = 0;
  for (size_t segment = 0; segment < segments; ++segment) {
    const uint8_t* knot = rows.knots + segment * channels.size() * 2;
    uint32_t bits = 0;
    for (size_t channel = 0; channel < channels.size(); ++channel) {
      const uint8_t width = kWidths[knot[2 * channel] & kWidthMask];
      widest[channel] = std::max(widest[channel], width);
      bits += width;
    }
    const uint32_t row_bytes = (bits + 7) / 8;
    if (segment == 0) offset -= int64_t{rows.phase} * row_bytes;
    indexed.segments.push_back({static_cast<int32_t>(offset), row_bytes});
    offset += static_cast<int64_t>(std::min<size_t>(span, end - segment * span) * row_bytes);
    if (offset > INT32_MAX) return Invalid("its rows are too long.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view bits, fields.Bytes(offset));
  rows.bits = reinterpret_cast<const uint8_t*>(bits.data());
  rows.segments = indexed.segments.data();
  rows.blocks = indexed.blocks.data();

  for (size_t channel = 0; channel < channels.size(); ++channel) {
    const double steps = scales[channel] * (-INT16_MIN >> kWidthBits) + (1 << widest[channel] >> 1);
    if (steps * channels[channel].step > channels[channel].most) return Invalid("a channel's range is too wide.");
  }
  return indexed;
}

}  // namespace keyreel
