// Decodes the channels of two neighbouring samples. kernels.cc includes this once for each of Highway's targets.
#if defined(KEYREEL_CHANNEL_KERNELS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEYREEL_CHANNEL_KERNELS_INL_H_
#undef KEYREEL_CHANNEL_KERNELS_INL_H_
#else
#define KEYREEL_CHANNEL_KERNELS_INL_H_
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <hwy/highway.h>

#include "core/codec/compressed/rows.h"

HWY_BEFORE_NAMESPACE();
namespace keyreel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, kBlockChannels> kFloats;
using Floats = hn::Vec<decltype(kFloats)>;
inline constexpr size_t kLanes = hn::MaxLanes(kFloats);

// The channels that are decoded in one go.
inline constexpr size_t kRunChannels = 256;
// Room for a run, for the part of a group that the run before it held, and for a load that starts at the end.
inline constexpr size_t kWindowFloats = kRunChannels + kParts * kGroupJoints + 2 * kBlockChannels;

// The values at the earlier and the later sample.
struct Pair {
  Floats from, to;
};

// Where one sample's channels are.
struct Cursor {
  const uint8_t* knots;
  const uint8_t* row;
  std::array<float, kTaps> weights;
};

HWY_INLINE Cursor CursorAt(const Rows& rows, uint32_t sample) {
  const size_t segment = (sample + rows.phase) >> rows.shift;
  const uint32_t place = (sample + rows.phase) & ((1 << rows.shift) - 1);
  const Rows::Segment& found = rows.segments[segment];
  return {rows.knots + segment * rows.channels * sizeof(int16_t),
          rows.bits + (found.offset + static_cast<ptrdiff_t>(place * found.row_bytes)),
          SplineWeights(static_cast<float>(place) * rows.pace)};
}

#if HWY_TARGET == HWY_SCALAR

// Decodes the channels from `first` up to `end` for two samples of one segment. `bit` is where the first starts in a
// row, and the result is where the next would.
HWY_INLINE uint32_t Decode(const Rows& rows, const Cursor& from, const Cursor& to, size_t first, size_t end,
                           uint32_t bit, float* from_values, float* to_values) {
  for (size_t channel = first; channel < end; ++channel) {
    const uint32_t factors = rows.blocks[channel / kBlockChannels].factors[channel % kBlockChannels];
    std::array<int16_t, kTaps> knots;
    std::array<float, kTaps> points;
    for (int tap = 0; tap < kTaps; ++tap) {
      std::memcpy(&knots[tap], from.knots + (tap * size_t{rows.channels} + channel) * sizeof(int16_t), sizeof(int16_t));
      points[tap] = static_cast<float>(knots[tap] & ~kWidthMask) * std::bit_cast<float>(factors << 16);
    }
    const int width = kWidths[knots[0] & kWidthMask];
    const auto value = [&](const Cursor& cursor) {
      uint32_t word = 0;
      std::memcpy(&word, cursor.row + bit / 8, sizeof(word));
      const int32_t correction = static_cast<int32_t>(word >> bit % 8 & ((1 << width) - 1)) - (1 << width >> 1);
      const float spline =
          cursor.weights[0] * points[0] + cursor.weights[1] * points[1] + cursor.weights[2] * points[2];
      return static_cast<float>(static_cast<int32_t>(spline) + correction) * std::bit_cast<float>(factors >> 16 << 16);
    };
    from_values[channel - first] = value(from);
    to_values[channel - first] = value(to);
    bit += width;
  }
  return bit;
}

// Deals consecutive channels out to the lanes that have one.
class Spreader {
 public:
  explicit Spreader(const float* values) : values_(values) {}

  // `mask` starts with a bit for each lane. A lane without its bit gets 0.
  HWY_INLINE Pair Take(unsigned mask) {
    if ((mask & 1) == 0) return {hn::Zero(kFloats), hn::Zero(kFloats)};
    const float* value = values_++;
    return {hn::Set(kFloats, *value), hn::Set(kFloats, value[kWindowFloats])};
  }

 private:
  const float* values_;
};

#else

inline constexpr hn::Rebind<int32_t, decltype(kFloats)> kInts;
inline constexpr hn::Rebind<uint32_t, decltype(kFloats)> kWords;
inline constexpr hn::Repartition<uint8_t, decltype(kFloats)> kBytes;
using Ints = hn::Vec<decltype(kInts)>;
using Words = hn::Vec<decltype(kWords)>;
using Bytes = hn::Vec<decltype(kBytes)>;

HWY_INLINE Ints LoadKnots(const uint8_t* knots) {
  const hn::Rebind<int16_t, decltype(kFloats)> shorts;
  return hn::PromoteTo(kInts, hn::BitCast(shorts, hn::LoadU(hn::Repartition<uint8_t, decltype(shorts)>(), knots)));
}

// Each lane's sum with those before it in its quad.
HWY_INLINE Words QuadSums(Words widths) {
  const Words pairs = widths + hn::ShiftLeftLanes<1>(kWords, widths);
  return pairs + hn::ShiftLeftLanes<2>(kWords, pairs);
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

HWY_INLINE Words Pick(Words words, Words lanes) {
  return hn::TableLookupLanes(words, hn::IndicesFromVec(kWords, lanes));
}

// Finds one vector of fields in any row of a segment. They all lie within a vector of bytes.
class Fields {
 public:
  // The first starts at the bit that is in every lane of `start`, which moves on past the last.
  HWY_INLINE Fields(Words widths, Words& start) : byte_(hn::GetLane(start) / 8) {
    const Words lanes = hn::Iota(kWords, 0);
    Words sums = QuadSums(widths);
    for (const uint32_t half : {4, 8}) {
      const Words end_of_lower = hn::And(lanes, hn::Set(kWords, ~(2 * half - 1))) + hn::Set(kWords, half - 1);
      sums = sums + hn::IfThenElseZero(hn::TestBit(lanes, hn::Set(kWords, half)), Pick(sums, end_of_lower));
    }
    const Words bits = hn::And(start, hn::Set(kWords, 7)) + (sums - widths);
    start = start + Pick(sums, hn::Set(kWords, kLanes - 1));
    words_ = hn::ShiftRight<5>(bits);
    shifts_ = hn::And(bits, hn::Set(kWords, 31));
  }

  // Each field is at the bottom of its lane, under whatever follows it.
  HWY_INLINE Words Load(const uint8_t* row) const {
    const Words words = hn::BitCast(kWords, hn::LoadU(kBytes, row + byte_));
    // Shifted in two goes, as one by 32 is not defined.
    const Words next = Pick(words + words, words_ + hn::Set(kWords, 1));
    return hn::Or(Pick(words, words_) >> shifts_, next << (hn::Set(kWords, 31) - shifts_));
  }

 private:
  uint32_t byte_;
  Words words_;
  Words shifts_;
};

// As above.
class Spreader {
 public:
  explicit Spreader(const float* values) : values_(values) {}

  HWY_INLINE Pair Take(unsigned mask) const {
    // Highway has this only from 1.0.5, as LoadExpand.
    const auto spread = [mask](const float* values) HWY_ATTR {
      return Floats{_mm512_maskz_expand_ps(static_cast<__mmask16>(mask), hn::LoadU(kFloats, values).raw)};
    };
    return {spread(values_), spread(values_ + kWindowFloats)};
  }

 private:
  const float* values_;
};

#else

// Byte shuffles work within 16 bytes, so each quad of lanes is loaded from a place of its own.
HWY_INLINE Bytes LoadQuads(const void* lower, [[maybe_unused]] const void* upper) {
  const hn::Full128<uint8_t> quad;
#if HWY_MAX_BYTES > 16
  return hn::Combine(kBytes, hn::LoadU(quad, static_cast<const uint8_t*>(upper)),
                     hn::LoadU(quad, static_cast<const uint8_t*>(lower)));
#else
  return hn::LoadU(quad, static_cast<const uint8_t*>(lower));
#endif
}

// As above, but each quad of them lies within 16 bytes.
class Fields {
 public:
  HWY_INLINE Fields(Words widths, Words& start) {
    alignas(16) static constexpr std::array<uint8_t, 16> kLowBytes = {0, 0, 0, 0, 4,  4,  4,  4,
                                                                      8, 8, 8, 8, 12, 12, 12, 12};
    Words sums = QuadSums(widths);
    Words total = hn::Broadcast<3>(sums);
#if HWY_MAX_BYTES > 16
    sums = sums + hn::ConcatLowerLower(kWords, total, hn::Zero(kWords));
    total = total + hn::SwapAdjacentBlocks(total);
#endif
    const Words bits = start + (sums - widths);
    start = start + total;
    const Words bytes = hn::ShiftRight<3>(bits);
    shifts_ = hn::And(bits, hn::Set(kWords, 7));
    picks_ = hn::BitCast(kWords, hn::TableLookupBytes(bytes - hn::Broadcast<0>(bytes),
                                                      hn::LoadDup128(kBytes, kLowBytes.data()))) +
             hn::Set(kWords, 0x03020100);
    lower_ = hn::GetLane(bytes);
#if HWY_MAX_BYTES > 16
    upper_ = hn::GetLane(hn::UpperHalf(hn::Full128<uint32_t>(), bytes));
#endif
  }

  HWY_INLINE Words Load(const uint8_t* row) const {
    return hn::TableLookupBytes(LoadQuads(row + lower_, row + upper_), picks_) >> shifts_;
  }

 private:
  uint32_t lower_ = 0;
  uint32_t upper_ = 0;
  Words picks_;
  Words shifts_;
};

// For each mask of four lanes, the shuffle that deals floats out to them.
alignas(64) inline constexpr auto kSpreads = [] {
  std::array<std::array<uint8_t, 16>, 16> spreads{};
  for (size_t mask = 0; mask < spreads.size(); ++mask) {
    uint8_t next = 0;
    for (size_t byte = 0; byte < 16; ++byte) spreads[mask][byte] = (mask >> byte / 4 & 1) != 0 ? next++ : 0x80;
  }
  return spreads;
}();

// As above.
class Spreader {
 public:
  explicit Spreader(const float* values) : values_(values) {}

  HWY_INLINE Pair Take(unsigned mask) {
    const float* const lower = values_;
    const float* const upper = lower + hwy::PopCount(mask & 15);
    values_ += hwy::PopCount(mask & ((1 << kLanes) - 1));
    const Bytes spread = LoadQuads(kSpreads[mask & 15].data(), kSpreads[mask >> 4 & 15].data());
    return {
        hn::BitCast(kFloats, hn::TableLookupBytesOr0(LoadQuads(lower, upper), spread)),
        hn::BitCast(kFloats, hn::TableLookupBytesOr0(LoadQuads(lower + kWindowFloats, upper + kWindowFloats), spread))};
  }

 private:
  const float* values_;
};

#endif

// As the scalar one. Lanes past the last channel decode whatever follows, and their steps of 0 discard it.
HWY_INLINE uint32_t Decode(const Rows& rows, const Cursor& from, const Cursor& to, size_t first, size_t end,
                           uint32_t bit, float* from_values, float* to_values) {
  const Bytes width_table = hn::LoadDup128(kBytes, kWidths.data());
  const Ints width_mask = hn::Set(kInts, kWidthMask);
  const size_t knot_bytes = rows.channels * sizeof(int16_t);
  const Rows::Block* const blocks = rows.blocks;
  const Cursor earlier = from;
  const Cursor later = to;
  Words start = hn::Set(kWords, bit);
  for (size_t channel = first; channel < end; channel += kLanes) {
    const uint8_t* const knots = earlier.knots + channel * sizeof(int16_t);
    const Ints first_knots = LoadKnots(knots);
    const Words widths = hn::BitCast(kWords, hn::TableLookupBytes(width_table, hn::And(first_knots, width_mask)));
    const Fields fields(widths, start);
    const Words range = hn::Set(kWords, 1) << widths;
    const Words field = range - hn::Set(kWords, 1);
    const Ints middle = hn::BitCast(kInts, hn::ShiftRight<1>(range));

    const Words factors = hn::Load(kWords, &blocks[channel / kBlockChannels].factors[channel % kBlockChannels]);
    const Floats scales = hn::BitCast(kFloats, hn::ShiftLeft<16>(factors));
    const Floats steps = hn::BitCast(kFloats, hn::And(factors, hn::Set(kWords, 0xFFFF0000)));
    const Floats first_points = hn::ConvertTo(kFloats, hn::AndNot(width_mask, first_knots)) * scales;
    const Floats second_points = hn::ConvertTo(kFloats, hn::AndNot(width_mask, LoadKnots(knots + knot_bytes))) * scales;
    const Floats third_points =
        hn::ConvertTo(kFloats, hn::AndNot(width_mask, LoadKnots(knots + 2 * knot_bytes))) * scales;
    const auto value = [&](const Cursor& cursor) HWY_ATTR {
      const Ints corrections = hn::BitCast(kInts, hn::And(fields.Load(cursor.row), field)) - middle;
      const Floats spline = hn::Set(kFloats, cursor.weights[0]) * first_points +
                            hn::Set(kFloats, cursor.weights[1]) * second_points +
                            hn::Set(kFloats, cursor.weights[2]) * third_points;
      return hn::ConvertTo(kFloats, hn::ConvertTo(kInts, spline) + corrections) * steps;
    };
    hn::Store(value(earlier), kFloats, from_values + (channel - first));
    hn::Store(value(later), kFloats, to_values + (channel - first));
  }
  return hn::GetLane(start);
}

#endif

// Decoded channels on the stack, however many a clip has: a window that slides along them.
class ChannelWindow {
 public:
  HWY_INLINE ChannelWindow(const Rows& rows, SamplePlace place) : rows_(rows) {
    if (rows.channels == 0) return;
    from_ = CursorAt(rows, place.sample);
    to_ = CursorAt(rows, place.sample + (place.fraction == 0 ? 0 : 1));
  }

  // The earlier sample's values of `count` channels, which is at most a group's. The later sample's are kWindowFloats
  // further on. `first` never goes back.
  HWY_INLINE const float* Reach(size_t first, size_t count) {
    while (first + count > end_) Advance(first);
    return &values_[first - begin_];
  }

 private:
  HWY_INLINE void Advance(size_t keep) {
    keep = std::min(keep / kBlockChannels * kBlockChannels, end_);
    for (size_t channel = keep; channel < end_; ++channel) {
      values_[channel - keep] = values_[channel - begin_];
      values_[channel - keep + kWindowFloats] = values_[channel - begin_ + kWindowFloats];
    }
    begin_ = keep;
    const size_t end = std::min<size_t>(end_ + kRunChannels, rows_.channels);
    float* const from = &values_[end_ - begin_];
    float* const to = from + kWindowFloats;
    if (from_.knots == to_.knots) {
      from_bit_ = Decode(rows_, from_, to_, end_, end, from_bit_, from, to);
    } else {
      from_bit_ = Decode(rows_, from_, from_, end_, end, from_bit_, from, from);
      to_bit_ = Decode(rows_, to_, to_, end_, end, to_bit_, to, to);
    }
    end_ = end;
  }

  const Rows& rows_;
  Cursor from_{};
  Cursor to_{};
  uint32_t from_bit_ = 0;
  uint32_t to_bit_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  alignas(64) std::array<float, 2 * kWindowFloats> values_;
};

}  // namespace keyreel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
