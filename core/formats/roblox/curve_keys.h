// The keys of a CurveAnimation's curves, and the tracks that play like them.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <glm/gtc/quaternion.hpp>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/track.h"

namespace keyreel::roblox {

// How the span after a key is interpolated.
enum class Mode { kConstant, kLinear, kCubic };

template <typename T>
struct CurveKey {
  double time = 0;
  T value{};
  Mode mode = Mode::kLinear;
  // Slopes per second. Those of a rotation are of its progress along the span, from 0 to 1.
  double left = 0;
  double right = 0;
};

// Times increase. A curve holds its first and last keys outside them, and with none it is 0.
using FloatCurve = std::vector<CurveKey<double>>;
using RotationCurve = std::vector<CurveKey<glm::dquat>>;
using MarkerCurve = std::vector<CurveKey<std::string>>;

// Each takes a ValuesAndTimes property, which may be empty.
absl::StatusOr<FloatCurve> ParseFloatCurve(absl::string_view bytes);
absl::StatusOr<RotationCurve> ParseRotationCurve(absl::string_view bytes);
absl::StatusOr<MarkerCurve> ParseMarkerCurve(absl::string_view bytes);

// Each needs a key to start from, and counts those that it makes off `keys_left`, failing when there are none.

// Exact, with one number a key for each of the one or three `curves`, times `scale`.
absl::StatusOr<Keys> VectorKeys(absl::Span<const FloatCurve> curves, double scale, size_t& keys_left);

// Both add keys until they are within two millionths of a radian. `order` lists the axes from the leftmost matrix.
absl::StatusOr<Keys> EulerKeys(const std::array<FloatCurve, 3>& angles, std::array<int, 3> order, size_t& keys_left);
absl::StatusOr<Keys> RotationKeys(const RotationCurve& curve, size_t& keys_left);

}  // namespace keyreel::roblox
