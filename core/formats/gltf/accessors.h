// The numbers that accessors stand for: strided, sparse or normalised.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/gltf/input.h"

namespace keyreel::gltf {

// The numbers in each of its elements.
int AccessorWidth(const Input& input, int accessor);

// False if it has neither a buffer view nor sparse values, and so stands for zeros.
bool HasData(const Input& input, int accessor);

// Both refuse an accessor whose elements do not have `width` numbers. Floats keep their bits.
absl::StatusOr<std::vector<float>> ReadFloats(Input& input, int accessor, int width);
absl::StatusOr<std::vector<uint32_t>> ReadIntegers(Input& input, int accessor, int width);

}  // namespace keyreel::gltf
