#include "core/formats/frame_rate.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/platform/status.h"

namespace keyreel {

std::optional<FrameRate> UsualFrameRate(double frame_time, double tolerance) {
  constexpr double kHighestRate = 100000;
  if (!(frame_time * kHighestRate >= 1)) return std::nullopt;
  std::optional<FrameRate> best;
  const auto consider = [&](FrameRate rate) {
    const double error = std::abs(rate.Seconds(1) - frame_time);
    if (error <= tolerance && (!best || error < std::abs(best->Seconds(1) - frame_time))) best = rate;
  };
  for (const uint32_t whole : {12, 15, 24, 25, 30, 48, 50, 60, 72, 90, 96, 100, 120, 240}) consider({whole, 1});
  if (best) return best;
  for (const uint32_t whole : {24, 30, 48, 60, 120, 240}) consider({whole * 1000, 1001});
  if (best) return best;
  consider({static_cast<uint32_t>(std::max(std::round(1 / frame_time), 1.0)), 1});
  return best;
}

FrameRate NearestFrameRate(double frame_time) {
  constexpr double kLargestPart = 1e9;
  // Continued fractions: each step gives the closest fraction that has parts so small.
  double numerator = 0;
  double denominator = 1;
  double older_numerator = 1;
  double older_denominator = 0;
  for (double rest = frame_time;;) {
    const double whole = std::floor(rest);
    const double next_numerator = whole * numerator + older_numerator;
    const double next_denominator = whole * denominator + older_denominator;
    if (!(std::max(next_numerator, next_denominator) <= kLargestPart)) break;
    older_numerator = std::exchange(numerator, next_numerator);
    older_denominator = std::exchange(denominator, next_denominator);
    if (denominator / numerator == frame_time) break;
    rest = 1 / (rest - whole);
  }
  return {static_cast<uint32_t>(std::max(numerator, 1.0)), static_cast<uint32_t>(std::max(denominator, 1.0))};
}

absl::StatusOr<FrameRate> TypedFrameRate(double per_second) {
  constexpr double kLowest = 0.001;
  constexpr double kHighest = 10000;
  if (!(per_second >= kLowest && per_second <= kHighest)) {
    return Invalid("a sample rate of ", per_second, " is not usable. Give from ", kLowest, " to ", kHighest,
                   " frames a second.");
  }
  const double frame_time = 1 / per_second;
  return UsualFrameRate(frame_time, frame_time * 2e-5).value_or(NearestFrameRate(frame_time));
}

}  // namespace keyreel
