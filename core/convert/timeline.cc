#include "core/convert/timeline.h"

#include <algorithm>
#include <cmath>

#include "core/formats/gltf/times.h"

namespace keyreel::convert {

FrameRate GuessFrameRate(const std::vector<std::vector<float>>& times) {
  const std::vector<absl::Span<const float>> lists(times.begin(), times.end());
  return gltf::FindTimeline(lists, std::nullopt).rate;
}

Timeline::Timeline(FrameRate rate, double start) : rate_(rate), start_(start), first_frame_(FrameAt(start)) {}

std::optional<int64_t> Timeline::FrameAt(double seconds) const {
  // Six decimals, or six significant digits.
  const double rounding = std::min(2e-6 + 5e-6 * std::abs(seconds), 0.02 * rate_.Seconds(1));
  const int64_t frame = std::llround(seconds * rate_.PerSecond());
  return std::abs(rate_.Seconds(frame) - seconds) <= rounding ? std::optional(frame) : std::nullopt;
}

double Timeline::Place(double seconds) const {
  if (!first_frame_) return seconds - start_;
  const std::optional<int64_t> frame = FrameAt(seconds);
  return frame ? rate_.Seconds(*frame - *first_frame_) : seconds - rate_.Seconds(*first_frame_);
}

void Timeline::Describe(double end, Clip& clip) const {
  clip.frame_rate = rate_;
  clip.first_frame = std::llround(start_ * rate_.PerSecond());
  clip.length = Place(end);
}

Keys MakeKeys(std::vector<double> times, std::vector<float> values, std::vector<v1::Easing> easings, FrameRate rate) {
  const auto width = static_cast<ptrdiff_t>(values.size() / times.size());
  if (std::equal(values.begin() + width, values.end(), values.begin())) {
    return {.values = {values.begin(), values.begin() + width}};
  }
  return {KeyTimes::Listed(std::move(times), rate), std::move(values), std::move(easings)};
}

}  // namespace keyreel::convert
