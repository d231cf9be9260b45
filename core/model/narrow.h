#pragma once

#include <algorithm>
#include <limits>

namespace keyreel {

// The nearest float that is finite. An overshoot between huge keys, or a number in a file, can pass the largest.
inline float Narrow(double number) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(number, -kLargest, kLargest));
}

}  // namespace keyreel
