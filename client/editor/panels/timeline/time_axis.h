#pragma once

#include <algorithm>

namespace keyreel::editor {

// The stretch of time that a view shows across its width.
struct TimeAxis {
  // Room for the keys at the two ends.
  static constexpr double kMargin = 14;

  double start = 0;
  double end = 1;
  double width = 100;
  // Pixels at the left that are for something else.
  double gutter = 0;

  double PixelsPerSecond() const { return std::max(1.0, width - gutter - 2 * kMargin) / (end - start); }
  double X(double seconds) const { return gutter + kMargin + (seconds - start) * PixelsPerSecond(); }
  double Seconds(double x) const { return start + (x - gutter - kMargin) / PixelsPerSecond(); }
};

}  // namespace keyreel::editor
