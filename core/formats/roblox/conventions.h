// Roblox's units and enums in Keyreel's terms, and back.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/formats/roblox/instance.h"
#include "keyreel/model/clip.h"

namespace keyreel::roblox {

// Metres.
inline constexpr double kStud = 0.28;
inline constexpr absl::string_view kRootPart = "HumanoidRootPart";

// A rotation and then a translation, in metres.
struct Frame {
  glm::dvec3 position{0.0};
  glm::dquat rotation{1.0, 0.0, 0.0, 0.0};

  Frame operator*(const Frame& inner) const {
    return {position + rotation * inner.position, rotation * inner.rotation};
  }
  Frame Inverse() const { return {glm::conjugate(rotation) * -position, glm::conjugate(rotation)}; }
  Transform ToTransform() const { return {.translation = position, .rotation = glm::quat(rotation)}; }
};

// Without any scale, shear or mirroring that the matrix has.
Frame ToFrame(const CFrame& cframe);
// Without its scale.
Frame ToFrame(const Transform& transform);
CFrame ToCFrame(const Frame& frame);

bool IsFinite(const CFrame& cframe);
// The largest between any two of their twelve numbers.
float Difference(const CFrame& a, const CFrame& b);

// Nothing if either number is unknown.
std::optional<v1::Easing> ToEasing(double style, double direction);
// The style and the direction. `easing` is not EASING_CUBIC.
std::pair<Token, Token> FromEasing(v1::Easing easing);

// Nothing if the number is unknown.
std::optional<v1::Priority> ToPriority(double number);
Token FromPriority(v1::Priority priority);

// The moment on Roblox's grid of 2400 ticks a second that a saved time stands for, or else that time itself.
inline constexpr double kTicksPerSecond = 2400;
double ToSeconds(float time);

// Roblox saves no rate. This is 30 or 24 if every one of `times` is such a frame, and otherwise 60.
FrameRate RateOf(const std::vector<double>& times);

}  // namespace keyreel::roblox
