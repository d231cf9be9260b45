// Guessing each number of a track from those before it.
//
// A guess has the same bits on every machine: each product here is exact in a double, so fusing it with an addition
// changes nothing, and subnormal floats, which a game may have the processor flush, count as zero.
#pragma once

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#if defined(__FAST_MATH__) || FLT_EVAL_METHOD != 0
#error "Stored tracks can be decoded only with IEEE 754 arithmetic."
#endif

namespace keyreel {

struct Predictor {
  static constexpr int kOrder = 4;
  static constexpr int kWeightOfOne = 16;

  // The component is what gives its quaternion a length of one, and the weights are not used.
  bool unit_length = false;
  // Of the same component in the keys before, newest first.
  std::array<int8_t, kOrder> weights{};
};

// Walks one component of keys that lie one after another.
class Prediction {
 public:
  Prediction(const Predictor& predictor, int component) : predictor_(predictor), component_(component) {}

  // `key` is the next key. Its other components are read, and only if the predictor is `unit_length`.
  float Guess(const float* key) const {
    double sum = 0;
    if (predictor_.unit_length) {
      for (int other = 0; other < 4; ++other) {
        if (other != component_) sum += Widen(key[other]) * Widen(key[other]);
      }
      return sum < 1 ? Narrow(std::copysign(std::sqrt(1 - sum), past_[0])) : 0;
    }
    // Oldest first, so that a decoder waits for as little as it can after the newest.
    for (int age = Predictor::kOrder - 1; age >= 0; --age) sum += predictor_.weights[age] * past_[age];
    return Narrow(sum / Predictor::kWeightOfOne);
  }

  // Moves on, given the component's real value.
  void Advance(float value) {
    const double wide = Widen(value);
    if (!started_) past_.fill(wide);
    started_ = true;
    past_ = {wide, past_[0], past_[1], past_[2]};
  }

 private:
  static double Widen(float value) { return (std::bit_cast<uint32_t>(value) & 0x7F800000) != 0 ? value : 0.0F; }
  static float Narrow(double value) {
    return std::abs(value) >= FLT_MIN && std::abs(value) <= FLT_MAX ? static_cast<float>(value) : 0.0F;
  }

  Predictor predictor_;
  int component_;
  bool started_ = false;
  std::array<double, Predictor::kOrder> past_{};
};

// Picks a predictor for each component of `values` by trying several on a sample. At most one is `unit_length`.
std::array<Predictor, 4> ChoosePredictors(absl::Span<const float> values, int width);

}  // namespace keyreel
