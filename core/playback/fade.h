// A weight on its way from one value to another.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/playback/numbers.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel::playback {

class Fade {
 public:
  explicit Fade(double value = 0) : from_(value), to_(value) {}

  // From wherever it is now.
  void Start(double target, double seconds, v1::FadeCurve curve = v1::FADE_CURVE_LINEAR) {
    from_ = value();
    to_ = target;
    left_ = duration_ = std::max(seconds, 0.0);
    smooth_ = curve == v1::FADE_CURVE_SMOOTH;
  }

  void Advance(double seconds) { left_ = left_ - seconds <= kRounding ? 0 : left_ - seconds; }

  double value() const {
    if (left_ == 0) return to_;
    const double t = 1 - left_ / duration_;
    return std::lerp(from_, to_, smooth_ ? t * t * (3 - 2 * t) : t);
  }
  double target() const { return to_; }
  double seconds_left() const { return left_; }

 private:
  double from_;
  double to_;
  double duration_ = 0;
  double left_ = 0;
  bool smooth_ = false;
};

}  // namespace keyreel::playback
