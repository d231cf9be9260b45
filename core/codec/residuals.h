// One component of a track, stored as how far each number is from its prediction.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/codec/fields.h"
#include "core/codec/prediction.h"

namespace keyreel {

// Maps a float's bits to an integer that grows with the float, and back.
constexpr uint32_t FlipNegative(uint32_t bits) { return bits ^ ((0 - (bits >> 31)) >> 1); }

// How many floats lie from `guess` to `value`, zigzagged.
inline uint32_t Residual(float value, float guess) {
  return Zigzag(FlipNegative(std::bit_cast<uint32_t>(value)) - FlipNegative(std::bit_cast<uint32_t>(guess)));
}

void PutResiduals(absl::Span<const float> values, int width, int component, const Predictor& predictor,
                  std::string& out);

// Fills in one component of `values`, which it sizes for `keys` once the blob has shown that it holds so many.
absl::Status ReadResiduals(FieldReader& in, size_t keys, int width, int component, const Predictor& predictor,
                           std::vector<float>& values);

}  // namespace keyreel
