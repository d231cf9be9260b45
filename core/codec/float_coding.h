// The floats of a track's keys, bit for bit.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/codec/fields.h"

namespace keyreel {

// `values` is one or more keys of `width` finite numbers each. The width is from 1 to 4.
void PutFloats(absl::Span<const float> values, int width, std::string& out);

// `keys` is from 1 to kMaxKeysPerTrack. What comes back may not be finite.
absl::StatusOr<std::vector<float>> ReadFloats(FieldReader& in, size_t keys, int width);

}  // namespace keyreel
