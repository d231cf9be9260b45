// One animated number, as FBX plays it.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/fbx/read/objects.h"

namespace keyreel::fbx_in {

// FBX's time. Whole numbers, so that both sides of a step can be told apart.
using Ticks = int64_t;

// What curves do between keys, from the easiest to follow to the hardest. kStraight includes steps. The last two
// have no exact form in a track, and kSharp may do all of its moving in a small part of a span.
enum class Shape { kConstant, kStraight, kCubic, kSmooth, kSharp };

class Curve {
 public:
  // Refuses keys that are out of order, not finite or over kMaxSeconds from zero.
  static absl::StatusOr<Curve> Read(Objects& objects, const Object& object, Ticks second);

  // They never decrease. There may be none, and then nothing else here may be called.
  const std::vector<Ticks>& times() const { return times_; }
  Shape shape() const { return shape_; }
  // Whether its value may change at once, at a key.
  bool jumps() const { return jumps_; }
  // Whether it moves before its first key or after its last.
  bool extrapolates() const { return before_.mode != 'C' || after_.mode != 'C'; }

  double value(size_t key) const { return values_[key]; }
  // The slopes out of `key` and into the next, times the seconds between them.
  std::pair<double, double> SlopesPerSpan(size_t key) const {
    const double rise = values_[key + 1] - values_[key];
    if (spans_.empty() || spans_[key].kind == Kind::kLine) return {rise, rise};
    const double seconds = static_cast<double>(times_[key + 1] - times_[key]) * seconds_per_tick_;
    return {spans_[key].out_slope * seconds, spans_[key].in_slope * seconds};
  }

  // Takes constant time when calls move a key at a time. Not for several threads.
  double At(Ticks time) const;
  // Appends the times from `first` to `last` at which its keys repeat.
  absl::Status AddRepeats(Ticks first, Ticks last, Objects& objects, std::vector<Ticks>& times) const;

 private:
  enum class Kind : uint8_t { kHold, kHoldNext, kLine, kCubic, kWeighted };

  // From one key to the next. Slopes are per second, and weights are shares of its length.
  struct Span {
    float out_slope = 0;
    float in_slope = 0;
    float out_weight = 1.0F / 3;
    float in_weight = 1.0F / 3;
    Kind kind = Kind::kLine;
  };

  struct Extrapolation {
    // Constant, Keep the slope, Repeat, Mirror, or repeat and Add.
    char mode = 'C';
    // Negative for no end.
    int64_t repeats = -1;

    bool cycles() const { return mode != 'C' && mode != 'K'; }
  };

  friend class CurveReader;

  double Within(Ticks time) const;
  double Beyond(Ticks time) const;

  std::vector<Ticks> times_;
  std::vector<double> values_;
  // Empty if all are lines.
  std::vector<Span> spans_;
  Extrapolation before_;
  Extrapolation after_;
  double seconds_per_tick_ = 0;
  Shape shape_ = Shape::kConstant;
  bool jumps_ = false;
  // The key that the last call found.
  mutable size_t key_ = 0;
};

}  // namespace keyreel::fbx_in
