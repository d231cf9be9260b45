// The numbers that playback works with.
#pragma once

#include <algorithm>
#include <cmath>

namespace keyreel::playback {

// A number from a caller, within `limit` of zero. One that is not finite is read as 0.
inline double Sane(double number, double limit) {
  return std::isfinite(number) ? std::clamp(number, -limit, limit) : 0;
}

// Times that are this close differ only by the rounding of the steps that led to them.
inline constexpr double kRounding = 1e-9;

// Of loops in one step: a double still counts them exactly.
inline constexpr double kMostRepeats = 1e15;

}  // namespace keyreel::playback
