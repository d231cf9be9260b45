// When a compressed clip's samples are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/base/attributes.h"
#include "keyreel/model/key_times.h"

namespace keyreel {

// A time within this many seconds of a sample is that sample.
inline constexpr double kSampleTolerance = 1e-6;

// The sample at or before a time, and how far the time is towards the next. Only the last has no next, and a fraction
// of 0 never needs it.
struct SamplePlace {
  uint32_t sample = 0;
  float fraction = 0;
};

// Evenly spaced frames, of which the last is at `length`, merged with extra samples. Two samples at one time are the
// two sides of a jump.
struct Timeline {
  double length = 0;
  // At least 1.
  uint32_t frames = 1;
  // Without one, the frames divide the length equally.
  std::optional<FrameRate> rate;
  // Every sample holds until the next.
  bool stepped = false;
  // In order, from 0 to `length`.
  std::vector<double> extras;

  size_t samples() const { return frames + extras.size(); }
  double FrameTime(uint32_t frame) const;
  // One for each sample.
  std::vector<double> Times() const;
};

// Finds times in a timeline, which must outlive it.
class SampleFinder {
 public:
  SampleFinder() = default;
  explicit SampleFinder(const Timeline& timeline);

  ABSL_ATTRIBUTE_ALWAYS_INLINE SamplePlace Find(double seconds) const {
    // NaN is read as the start.
    seconds = seconds > 0 ? seconds : 0;
    const double reach = seconds + kSampleTolerance;
    if (reach >= length_) return {last_frame_ + extra_count_, 0};
    uint32_t sample = std::min(static_cast<uint32_t>(reach * per_second_), last_frame_ - 1);
    double start = sample * period_;
    double end = sample + 1 == last_frame_ ? length_ : start + period_;
    if (extra_count_ > 0) {
      const double* next = std::upper_bound(extras_, extras_ + extra_count_, reach);
      if (next != extras_) start = std::max(start, next[-1]);
      if (next != extras_ + extra_count_) end = std::min(end, *next);
      sample += static_cast<uint32_t>(next - extras_);
    }
    if (stepped_ || seconds - start <= kSampleTolerance || end <= seconds) return {sample, 0};
    return {sample, static_cast<float>((seconds - start) / (end - start))};
  }

 private:
  double length_ = 0;
  double per_second_ = 0;
  double period_ = 0;
  const double* extras_ = nullptr;
  uint32_t extra_count_ = 0;
  uint32_t last_frame_ = 0;
  bool stepped_ = false;
};

}  // namespace keyreel
