// How the times in a file become those of a clip.
#pragma once

#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "keyreel/model/clip.h"

namespace keyreel::convert {

// The rate whose frames the keys are on, or 30. Each list is in order and has a key.
FrameRate GuessFrameRate(const std::vector<std::vector<float>>& times);

class Timeline {
 public:
  // `start` becomes time 0.
  Timeline(FrameRate rate, double start);

  // A time that is a frame's but for the digits that a file prints becomes exactly that frame's.
  double Place(double seconds) const;

  // Sets the clip's rate, first frame and length.
  void Describe(double end, Clip& clip) const;

 private:
  std::optional<int64_t> FrameAt(double seconds) const;

  FrameRate rate_;
  double start_;
  std::optional<int64_t> first_frame_;
};

// How long a jump between two values takes.
inline constexpr double kJumpSeconds = 4e-6;

// `time`, unless that is not after the last of `times`: keys that share a time are a jump.
inline double After(const std::vector<double>& times, double time) {
  return times.empty() || time > times.back() ? time : times.back() + kJumpSeconds;
}

// `values` has as many numbers for each time. Keys that are all the same become one.
Keys MakeKeys(std::vector<double> times, std::vector<float> values, std::vector<v1::Easing> easings, FrameRate rate);

}  // namespace keyreel::convert
