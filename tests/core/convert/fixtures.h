// Reading small files through keyreel-convert, and seeing where things end up.
#pragma once

#include <string>
#include <vector>

#include "core/formats/table.h"
#include "keyreel/playback/world.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {

inline const std::string kPng = "\x89PNG\r\n\x1A\n and no more";

// Uses the keyreel-convert of this build, with its default caps.
class ConvertTest : public testing::Test {
 protected:
  ConvertTest();

  absl::StatusOr<Document> Read(const std::string& name, const std::string& bytes);

  TestDirectory folder_;
  ReadOptions options_;
  Warnings warnings_;
};

// With no clip, these give the rest pose.
WorldTransform JointAt(const Document& document, const std::string& joint, double seconds, size_t clip = 0);
// Morphed, skinned and in the world, part after part.
std::vector<glm::dvec3> VerticesAt(const Document& document, double seconds, size_t clip = 0);
float CurveAt(const Clip& clip, const std::string& curve, double seconds);

MATCHER_P3(IsAt, x, y, z, "") {
  *result_listener << "at " << arg.x << ' ' << arg.y << ' ' << arg.z;
  return glm::distance(glm::dvec3(arg), glm::dvec3(x, y, z)) < 1e-4;
}

// `axis` has unit length.
MATCHER_P2(IsTurned, degrees, axis, "") {
  *result_listener << "by " << glm::degrees(glm::angle(arg));
  const glm::dquat wanted = glm::angleAxis(glm::radians(static_cast<double>(degrees)), axis);
  return std::min(glm::length(arg - wanted), glm::length(arg + wanted)) < 5e-5;
}

inline constexpr glm::dvec3 kX(1, 0, 0);
inline constexpr glm::dvec3 kY(0, 1, 0);
inline constexpr glm::dvec3 kZ(0, 0, 1);

}  // namespace keyreel
