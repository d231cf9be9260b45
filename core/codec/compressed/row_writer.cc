// Fits the splines of rows.h, and writes the rows.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "core/codec/compressed/rows.h"

namespace keyreel {
namespace {

constexpr int kMaxControl = INT16_MAX >> kWidthBits;
constexpr int kTooWide = kWidths.size();

// How samples fall into segments.
class Spacing {
 public:
  Spacing(size_t samples, uint32_t shift, uint32_t phase) : samples_(samples), shift_(shift), phase_(phase) {
    for (uint32_t place = 0; place < span(); ++place) {
      const auto weights = SplineWeights(static_cast<float>(place) / static_cast<float>(span()));
      for (int tap = 0; tap < kTaps; ++tap) weights_[tap][place] = weights[tap];
    }
  }

  uint32_t shift() const { return shift_; }
  uint32_t phase() const { return phase_; }
  uint32_t span() const { return 1 << shift_; }
  size_t segments() const { return (samples_ + phase_ + span() - 1) >> shift_; }
  size_t knots() const { return segments() + kTaps - 1; }
  size_t Begin(size_t segment) const { return segment == 0 ? 0 : (segment << shift_) - phase_; }
  size_t End(size_t segment) const { return std::min(Begin(segment + 1), samples_); }
  // One for each of the segment's samples.
  const float* Weights(size_t segment, int tap) const { return &weights_[tap][segment == 0 ? phase_ : 0]; }
  // A phase sets the first sample apart, and the fit then ignores it.
  size_t first_fitted() const { return phase_ == 0 ? 0 : 1; }

 private:
  size_t samples_;
  uint32_t shift_;
  uint32_t phase_;
  std::array<std::array<float, kMaxSegmentSamples>, kTaps> weights_{};
};

// Least squares for the control points. Every channel has the same banded matrix, so it is factored once.
class SplineFitter {
 public:
  explicit SplineFitter(const Spacing& spacing) : spacing_(spacing), band_(spacing.knots()) {
    // Keeps control points that few samples depend on near their neighbours.
    constexpr double kStiffness = 1e-4;
    for (size_t knot = 0; knot + 1 < band_.size(); ++knot) {
      band_[knot][0] += kStiffness;
      band_[knot][1] -= kStiffness;
      band_[knot + 1][0] += kStiffness;
    }
    for (size_t segment = spacing.first_fitted(); segment < spacing.segments(); ++segment) AddSegment(segment);
    for (size_t knot = 0; knot < band_.size(); ++knot) {
      for (size_t row = 1; row < kTaps && knot + row < band_.size(); ++row) {
        const double factor = band_[knot][row] / band_[knot][0];
        for (size_t column = row; column < kTaps; ++column) {
          band_[knot + row][column - row] -= factor * band_[knot][column];
        }
        band_[knot][row] = factor;
      }
    }
  }

  std::vector<double> Fit(const Channel& values) const {
    std::vector<double> points(band_.size() + kTaps - 1);
    for (size_t segment = spacing_.first_fitted(); segment < spacing_.segments(); ++segment) {
      const size_t begin = spacing_.Begin(segment);
      const size_t count = spacing_.End(segment) - begin;
      for (int tap = 0; tap < kTaps; ++tap) {
        const float* weights = spacing_.Weights(segment, tap);
        double sum = 0;
        for (size_t at = 0; at < count; ++at) sum += double{weights[at]} * values[begin + at];
        points[segment + tap] += sum;
      }
    }
    for (size_t knot = 0; knot < band_.size(); ++knot) {
      for (size_t row = 1; row < kTaps; ++row) points[knot + row] -= band_[knot][row] * points[knot];
    }
    for (size_t knot = band_.size(); knot-- > 0;) {
      points[knot] /= band_[knot][0];
      for (size_t row = 1; row < kTaps; ++row) points[knot] -= band_[knot][row] * points[knot + row];
    }
    points.resize(band_.size());
    return points;
  }

 private:
  void AddSegment(size_t segment) {
    for (size_t at = 0; at < spacing_.End(segment) - spacing_.Begin(segment); ++at) {
      for (int row = 0; row < kTaps; ++row) {
        for (int column = row; column < kTaps; ++column) {
          band_[segment + row][column - row] +=
              double{spacing_.Weights(segment, row)[at]} * spacing_.Weights(segment, column)[at];
        }
      }
    }
  }

  const Spacing& spacing_;
  // The diagonal and what is right of it.
  std::vector<std::array<double, kTaps>> band_;
};

// The code of the narrowest field that holds corrections from -1 - most to most, or kTooWide.
int WidthCode(uint32_t most) {
  const auto bits = static_cast<uint8_t>(std::bit_width(most) + 1);
  return bits <= 12 ? bits : static_cast<int>(std::ranges::lower_bound(kWidths, bits) - kWidths.begin());
}

// One channel's spline.
class Spline {
 public:
  Spline(const Spacing& spacing, const SplineFitter& fitter, const Channel& values)
      : spacing_(&spacing), values_(&values), codes_(spacing.knots()) {
    const std::vector<double> points = fitter.Fit(values);
    double most = 1;
    for (const double point : points) most = std::max(most, std::min<double>(std::abs(point), kMaxLatticeValue));
    scale_ = static_cast<int32_t>(std::ceil(most / kMaxControl));
    const int spare = std::max<int>(std::bit_width(static_cast<uint32_t>(scale_)), kScaleBits) - kScaleBits;
    scale_ = (((scale_ - 1) >> spare) + 1) << spare;
    controls_.reserve(points.size());
    for (const double point : points) {
      controls_.push_back(
          static_cast<int16_t>(std::clamp<double>(std::rint(point / scale_), -kMaxControl, kMaxControl)));
    }
    for (size_t segment = 0; segment < spacing.segments(); ++segment) {
      codes_[segment] = static_cast<uint8_t>(CodeOf(segment));
    }
  }

  bool fits() const { return std::ranges::find(codes_, kTooWide) == codes_.end(); }
  int32_t scale() const { return scale_; }
  int16_t Knot(size_t knot) const { return static_cast<int16_t>(controls_[knot] * (1 << kWidthBits) + codes_[knot]); }
  int Width(size_t segment) const { return kWidths[codes_[segment]]; }

  // With the sampler's own arithmetic, operation for operation.
  template <typename Take>
  void ForEachCorrection(size_t segment, Take take) const {
    const size_t begin = spacing_->Begin(segment);
    const size_t count = spacing_->End(segment) - begin;
    const auto scale = static_cast<float>(scale_);
    std::array<float, kTaps> points;
    for (int tap = 0; tap < kTaps; ++tap) points[tap] = static_cast<float>(controls_[segment + tap]) * scale;
    const float* first = spacing_->Weights(segment, 0);
    const float* second = spacing_->Weights(segment, 1);
    const float* third = spacing_->Weights(segment, 2);
    const int32_t* values = values_->data() + begin;
    for (size_t at = 0; at < count; ++at) {
      take(at,
           values[at] - static_cast<int32_t>(first[at] * points[0] + second[at] * points[1] + third[at] * points[2]));
    }
  }

 private:
  int CodeOf(size_t segment) const {
    uint32_t any = 0;
    uint32_t most = 0;
    ForEachCorrection(segment, [&](size_t /*at*/, int32_t correction) {
      any |= correction;
      most |= correction ^ (correction >> 31);
    });
    return any == 0 ? 0 : WidthCode(most);
  }

  const Spacing* spacing_;
  const Channel* values_;
  int32_t scale_ = 1;
  std::vector<int16_t> controls_;
  std::vector<uint8_t> codes_;
};

// Empty if a correction fits no field.
std::vector<Spline> FitSplines(const Spacing& spacing, absl::Span<const Channel> channels) {
  const SplineFitter fitter(spacing);
  std::vector<Spline> splines;
  splines.reserve(channels.size());
  for (const Channel& channel : channels) {
    if (!splines.emplace_back(spacing, fitter, channel).fits()) return {};
  }
  return splines;
}

size_t RowBytes(absl::Span<const Spline> splines, size_t segment) {
  size_t bits = 0;
  for (const Spline& spline : splines) bits += spline.Width(segment);
  return (bits + 7) / 8;
}

size_t TotalBytes(const Spacing& spacing, absl::Span<const Spline> splines) {
  size_t bytes = spacing.knots() * splines.size() * sizeof(int16_t);
  for (size_t segment = 0; segment < spacing.segments(); ++segment) {
    bytes += RowBytes(splines, segment) * (spacing.End(segment) - spacing.Begin(segment));
  }
  return bytes;
}

void PutSegment(const Spacing& spacing, absl::Span<const Spline> splines, size_t segment, std::string& out) {
  const size_t row_bytes = RowBytes(splines, segment);
  const size_t start = out.size();
  const size_t end = start + row_bytes * (spacing.End(segment) - spacing.Begin(segment));
  out.resize(end + sizeof(uint32_t));
  size_t bit = 0;
  for (const Spline& spline : splines) {
    const int width = spline.Width(segment);
    char* const first = &out[start + bit / 8];
    spline.ForEachCorrection(segment, [&](size_t at, int32_t correction) {
      uint32_t word = 0;
      std::memcpy(&word, first + at * row_bytes, sizeof(word));
      word |= static_cast<uint32_t>(correction + (1 << width >> 1)) << bit % 8;
      std::memcpy(first + at * row_bytes, &word, sizeof(word));
    });
    bit += width;
  }
  out.resize(end);
}

// Captures often start with a calibration pose that has nothing to do with what follows.
bool StartsApart(absl::Span<const Channel> channels) {
  if (channels.front().size() < 4) return false;
  const auto bits = [](int32_t from, int32_t to) { return std::bit_width(static_cast<uint32_t>(std::abs(to - from))); };
  int64_t excess = 0;
  for (const Channel& values : channels) excess += int64_t{bits(values[0], values[1])} - bits(values[1], values[3]);
  return excess > static_cast<int64_t>(channels.size());
}

}  // namespace

absl::Status PutRows(absl::Span<const Channel> channels, RowEffort effort, std::string& out) {
  if (channels.empty()) return absl::OkStatus();
  const bool apart = StartsApart(channels);
  std::vector<Spacing> spacings;
  for (const uint32_t shift : {3, 4, 2, 6}) {
    spacings.emplace_back(channels.front().size(), shift, apart ? (1 << shift) - 1 : 0);
  }
  const Spacing* best = nullptr;
  std::vector<Spline> splines;
  size_t least = SIZE_MAX;
  for (const Spacing& spacing : spacings) {
    std::vector<Spline> tried = FitSplines(spacing, channels);
    if (tried.empty()) continue;
    if (const size_t bytes = TotalBytes(spacing, tried); bytes < least) {
      least = bytes;
      best = &spacing;
      splines = std::move(tried);
    }
    if (effort == RowEffort::kQuick) break;
  }
  if (best == nullptr) return absl::OutOfRangeError("a channel leaps by more steps than a row can hold.");

  PutVarint(best->shift(), out);
  PutVarint(best->phase(), out);
  for (const Spline& spline : splines) PutVarint(spline.scale(), out);
  out.reserve(out.size() + least + kRowPadding);
  for (size_t knot = 0; knot < best->knots(); ++knot) {
    for (const Spline& spline : splines) PutNumber(spline.Knot(knot), out);
  }
  for (size_t segment = 0; segment < best->segments(); ++segment) PutSegment(*best, splines, segment, out);
  return absl::OkStatus();
}

}  // namespace keyreel
