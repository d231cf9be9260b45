#include "core/formats/roblox/conventions.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/algorithm/container.h"
#include "core/playback/rotation.h"

namespace keyreel::roblox {
namespace {

// The model's Roblox easings run through each direction of each style, in the order of Roblox's own numbers.
constexpr uint32_t kStyles = 6;
constexpr uint32_t kDirections = 3;
static_assert(v1::EASING_ROBLOX_LINEAR_IN + kStyles * kDirections - 1 == v1::EASING_ROBLOX_CUBIC_V2_IN_OUT);

constexpr std::array<std::pair<uint32_t, v1::Priority>, 7> kPriorities = {{{0, v1::PRIORITY_IDLE},
                                                                           {1, v1::PRIORITY_MOVEMENT},
                                                                           {2, v1::PRIORITY_ACTION},
                                                                           {3, v1::PRIORITY_ACTION2},
                                                                           {4, v1::PRIORITY_ACTION3},
                                                                           {5, v1::PRIORITY_ACTION4},
                                                                           {1000, v1::PRIORITY_CORE}}};

bool IsIndex(double number, uint32_t count) { return number >= 0 && number < count && number == std::floor(number); }

}  // namespace

Frame ToFrame(const CFrame& cframe) {
  const std::array<float, 9>& m = cframe.rows;
  const glm::dvec3 x(m[0], m[3], m[6]);
  const glm::dvec3 z = glm::cross(x, glm::dvec3(m[1], m[4], m[7]));
  Frame frame{.position = glm::dvec3(cframe.position) * kStud};
  if (glm::length(z) > 1e-12) {
    const glm::dmat3 axes(glm::normalize(x), glm::normalize(glm::cross(z, x)), glm::normalize(z));
    frame.rotation = glm::normalize(glm::quat_cast(axes));
  }
  return frame;
}

Frame ToFrame(const Transform& transform) { return {transform.translation, Unit(transform.rotation)}; }

CFrame ToCFrame(const Frame& frame) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const glm::mat3 axes(glm::mat3_cast(frame.rotation));
  CFrame cframe{.position = glm::clamp(frame.position / kStud, -kLargest, kLargest)};
  for (int at = 0; at < 9; ++at) cframe.rows[at] = axes[at % 3][at / 3];
  return cframe;
}

bool IsFinite(const CFrame& cframe) {
  const auto finite = [](float number) { return std::isfinite(number); };
  const glm::vec3& at = cframe.position;
  return absl::c_all_of(cframe.rows, finite) && finite(at.x) && finite(at.y) && finite(at.z);
}

float Difference(const CFrame& a, const CFrame& b) {
  const glm::vec3 apart = glm::abs(a.position - b.position);
  float most = std::max({apart.x, apart.y, apart.z});
  for (size_t at = 0; at < a.rows.size(); ++at) most = std::max(most, std::abs(a.rows[at] - b.rows[at]));
  return most;
}

std::optional<v1::Easing> ToEasing(double style, double direction) {
  if (!IsIndex(style, kStyles) || !IsIndex(direction, kDirections)) return std::nullopt;
  const auto offset = static_cast<int>(style * kDirections + direction);
  return offset == 0 ? v1::EASING_LINEAR : static_cast<v1::Easing>(v1::EASING_ROBLOX_LINEAR_IN + offset);
}

std::pair<Token, Token> FromEasing(v1::Easing easing) {
  if (easing == v1::EASING_STEP) easing = v1::EASING_ROBLOX_CONSTANT_OUT;
  const auto offset = static_cast<uint32_t>(std::max(easing - v1::EASING_ROBLOX_LINEAR_IN, 0));
  return {{offset / kDirections}, {offset % kDirections}};
}

std::optional<v1::Priority> ToPriority(double number) {
  for (const auto& [theirs, ours] : kPriorities) {
    if (theirs == number) return ours;
  }
  return std::nullopt;
}

Token FromPriority(v1::Priority priority) {
  for (const auto& [theirs, ours] : kPriorities) {
    if (ours == priority) return {theirs};
  }
  return FromPriority(v1::PRIORITY_ACTION);
}

double ToSeconds(float time) {
  const double on_grid = std::round(time * kTicksPerSecond) / kTicksPerSecond;
  return (static_cast<float>(on_grid) == time ? on_grid : time) + 0.0;
}

FrameRate RateOf(const std::vector<double>& times) {
  for (const uint32_t rate : {30U, 24U}) {
    const auto on_frame = [&](double time) { return std::abs(std::remainder(time * rate, 1.0)) < 1e-3; };
    if (absl::c_all_of(times, on_frame)) return {rate, 1};
  }
  return {60, 1};
}

}  // namespace keyreel::roblox
