#include "core/formats/gltf/times.h"

#include <algorithm>
#include <cmath>

#include "core/formats/frame_rate.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::gltf {
namespace {

using Inputs = absl::Span<const absl::Span<const float>>;

int64_t FrameAt(double seconds, FrameRate rate) {
  constexpr double kFarthestFrame = 1e15;
  return std::llround(std::clamp(seconds * rate.PerSecond(), -kFarthestFrame, kFarthestFrame));
}

bool IsRoundedFrame(float time, FrameRate rate) {
  return static_cast<float>(rate.Seconds(FrameAt(time, rate))) == time;
}

bool IsNearFrame(float time, FrameRate rate) {
  return std::abs(rate.Seconds(FrameAt(time, rate)) - time) < 0.02 * rate.Seconds(1);
}

std::vector<FrameRate> LikelyRates(Inputs inputs) {
  constexpr double kSlowestFrame = 0.101;
  std::vector<FrameRate> rates = {{30, 1}, {24, 1}, {25, 1}};
  const absl::Span<const float> longest =
      *std::max_element(inputs.begin(), inputs.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
  const double span = static_cast<double>(longest.back()) - longest.front();
  const double gap = span / static_cast<double>(std::max<size_t>(longest.size() - 1, 1));
  if (const auto rate = UsualFrameRate(gap, gap * 1e-4); rate && gap < kSlowestFrame) {
    // A short NTSC clip is near the frames of the whole rate too.
    rates.insert(rate->denominator == 1 ? rates.end() : rates.begin(), *rate);
  }
  for (const uint32_t whole : {60, 50, 48, 120}) rates.push_back({whole, 1});
  for (const uint32_t whole : {30, 24, 60}) rates.push_back({whole * 1000, 1001});
  return rates;
}

std::optional<FrameRate> FirstThatFits(const std::vector<FrameRate>& rates, Inputs inputs,
                                       bool (*fits)(float, FrameRate)) {
  for (const FrameRate rate : rates) {
    const auto all_fit = [&](absl::Span<const float> times) {
      return std::all_of(times.begin(), times.end(), [&](float time) { return fits(time, rate); });
    };
    if (std::all_of(inputs.begin(), inputs.end(), all_fit)) return rate;
  }
  return std::nullopt;
}

}  // namespace

std::vector<float> ToFloatTimes(const KeyTimes& times) {
  std::vector<float> rounded(times.size());
  for (size_t key = 0; key < times.size(); ++key) {
    rounded[key] = static_cast<float>(times[key]);
    if (key > 0 && rounded[key] <= rounded[key - 1]) rounded[key] = std::nextafter(rounded[key - 1], HUGE_VALF);
  }
  return rounded;
}

absl::StatusOr<bool> CheckTimes(absl::Span<const float> times) {
  bool repeats = false;
  for (size_t key = 0; key < times.size(); ++key) {
    if (std::isnan(times[key])) return Invalid("the time of key ", key, " is NaN. Fix or remove that key.");
    if (std::abs(times[key]) > kMaxSeconds) {
      return Invalid("key ", key, " is at ", times[key], " s. Times must be within ", kMaxSeconds, " s of zero.");
    }
    if (key > 0 && times[key] < times[key - 1]) {
      return Invalid("key ", key, " is at ", times[key], " s, which is before key ", key - 1, " at ", times[key - 1],
                     " s. Put the keys in time order.");
    }
    repeats = repeats || (key > 0 && times[key] == times[key - 1]);
  }
  return repeats;
}

KeyTimes Timeline::Place(absl::Span<const float> times) const {
  std::vector<double> placed;
  placed.reserve(times.size());
  for (const float time : times) {
    const double seconds = on_frames ? rate.Seconds(FrameAt(time, rate) - first_frame) : time - start;
    placed.push_back(placed.empty() || seconds > placed.back() ? seconds : placed.back() + 4 * kKeyTolerance);
  }
  return KeyTimes::Listed(std::move(placed), rate);
}

Timeline FindTimeline(Inputs inputs, std::optional<FrameRate> known) {
  Timeline timeline{.rate = known.value_or(FrameRate{})};
  if (inputs.empty()) return timeline;
  std::vector<FrameRate> rates = LikelyRates(inputs);
  if (known) rates.insert(rates.begin(), *known);
  const std::optional<FrameRate> exact = FirstThatFits(rates, inputs, IsRoundedFrame);
  timeline.on_frames = exact.has_value();
  timeline.rate = exact ? *exact : FirstThatFits(rates, inputs, IsNearFrame).value_or(timeline.rate);
  if (known) return timeline;
  timeline.start = HUGE_VAL;
  for (const absl::Span<const float> times : inputs) timeline.start = std::min<double>(timeline.start, times.front());
  timeline.first_frame = FrameAt(timeline.start, timeline.rate);
  return timeline;
}

}  // namespace keyreel::gltf
