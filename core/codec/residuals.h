// One component of a track, stored as how far each number is from its prediction.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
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

// One component's two sections.
struct Residuals {
  int component = 0;
  Predictor predictor;
  std::string symbols;
  std::string low_bits;
};

absl::StatusOr<Residuals> ReadResiduals(FieldReader& in, size_t keys, int component, const Predictor& predictor);

// Gives the values, key after key. There is one of `components` for each, with one that is `unit_length` last.
absl::StatusOr<std::vector<float>> DecodeResiduals(std::vector<Residuals> components);

}  // namespace keyreel
