#include "core/codec/prediction.h"

#include <algorithm>

#include "core/codec/residuals.h"
#include "keyreel/model/track.h"

namespace keyreel {
namespace {

constexpr size_t kRuns = 16;
constexpr size_t kKeysPerRun = 24;

constexpr std::array<std::array<int8_t, Predictor::kOrder>, 11> kCandidates = {{
    // Polynomials of degree 0 to 3 through the last keys, for curves that a program made.
    {16, 0, 0, 0},
    {32, -16, 0, 0},
    {48, -48, 16, 0},
    {64, -96, 64, -16},
    // Damped ones, for captured motion, whose noise those would amplify.
    {22, -6, 0, 0},
    {28, -12, 0, 0},
    {20, 1, -5, 0},
    {25, -3, -6, 0},
    {18, 3, -1, -4},
    {38, -29, 7, 0},
    {32, -22, 10, -4},
}};

// The bits in the residuals of a few runs of keys, spread over the track.
uint64_t SampledCost(absl::Span<const float> values, int width, int component, const Predictor& predictor) {
  const size_t keys = values.size() / width;
  const size_t stride = std::max(keys / kRuns, kKeysPerRun);
  uint64_t bits = 0;
  for (size_t first = 0; first < keys; first += stride) {
    Prediction prediction(predictor, component);
    for (size_t key = first; key < std::min(first + kKeysPerRun, keys); ++key) {
      const float* numbers = &values[key * width];
      if (key >= first + Predictor::kOrder) {
        bits += std::bit_width(Residual(numbers[component], prediction.Guess(numbers)));
      }
      prediction.Advance(numbers[component]);
    }
  }
  return bits;
}

}  // namespace

std::array<Predictor, 4> ChoosePredictors(absl::Span<const float> values, int width) {
  constexpr Predictor kUnitLength{.unit_length = true};
  std::array<Predictor, 4> best;
  int unit_component = -1;
  uint64_t unit_saving = 0;
  for (int component = 0; component < width; ++component) {
    uint64_t lowest = UINT64_MAX;
    for (const auto& weights : kCandidates) {
      const uint64_t cost = SampledCost(values, width, component, {.weights = weights});
      if (cost < lowest) best[component].weights = weights;
      lowest = std::min(lowest, cost);
      if (lowest == 0) break;
    }
    if (width != kRotationWidth) continue;
    const uint64_t unit_cost = SampledCost(values, width, component, kUnitLength);
    if (unit_cost + unit_saving < lowest) {
      unit_component = component;
      unit_saving = lowest - unit_cost;
    }
  }
  if (unit_component >= 0) best[unit_component] = kUnitLength;
  return best;
}

}  // namespace keyreel
