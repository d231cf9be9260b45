// The mannequin's skeleton. It faces +Z, its left is +X, and it rests with its arms out and no joint turned.
#pragma once

#include <array>
#include <string>

#include "keyreel/model/skeleton.h"

namespace keyreel::mannequin {

struct Side {
  const char* name;
  // Which way along X.
  float sign;

  std::string Joint(const char* part) const { return std::string(name) + part; }
  glm::vec3 Mirror(const glm::vec3& on_left) const { return {on_left.x * sign, on_left.y, on_left.z}; }
};

inline constexpr std::array<Side, 2> kSides = {{{"Left", 1}, {"Right", -1}}};

// Where the joints on the left rest, in world space.
inline constexpr glm::vec3 kShoulder(0.18F, 1.41F, -0.015F);
inline constexpr glm::vec3 kElbow(0.346F, 1.172F, -0.015F);
inline constexpr glm::vec3 kWrist(0.489F, 0.967F, -0.015F);
inline constexpr glm::vec3 kHip(0.09F, 0.91F, 0);
inline constexpr glm::vec3 kKnee(0.12F, 0.5F, 0.005F);
inline constexpr glm::vec3 kAnkle(0.15F, 0.085F, -0.01F);
inline constexpr glm::vec3 kBall(0.15F, 0.03F, 0.115F);
// And those in the middle.
inline constexpr glm::vec3 kPelvis(0, 0.95F, 0);

Skeleton MakeRig();

// Where a joint of the rig rests, in world space.
glm::vec3 RestPosition(const Skeleton& rig, int joint);

}  // namespace keyreel::mannequin
