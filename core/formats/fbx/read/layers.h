// A property's value in one take: its curves, blended through the take's layers.
#pragma once

#include <array>
#include <vector>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

#include "core/formats/fbx/read/curve.h"

namespace keyreel::fbx_in {

// The axes of an Euler rotation, in the order that they are applied.
using RotationOrder = std::array<int, 3>;
inline constexpr RotationOrder kXyz = {0, 1, 2};

// Also sets each column of `axes`, if given, to the axis in the parent about which that angle turns it further.
glm::dquat FromEuler(const glm::dvec3& degrees, const RotationOrder& order, glm::dmat3* axes = nullptr);

struct Layer {
  enum class Mode { kAdd, kReplace, kBlend };

  Mode mode = Mode::kReplace;
  // Percent.
  double weight = 100;
  // May be null.
  const Curve* weight_curve = nullptr;
  // Otherwise they are blended number by number, as a translation is.
  bool composes_rotations = true;
  bool multiplies_scales = true;
};

// What one layer says of one property.
struct Contribution {
  const Layer* layer = nullptr;
  // Null for a part that has no keys, and so has its value in `still`.
  std::array<const Curve*, 3> curves{};
  glm::dvec3 still{0.0};
};

// The curves that something depends on, and the hardest shape that it has between their keys.
struct Dependencies {
  std::vector<const Curve*> curves;
  Shape shape = Shape::kConstant;
  // A measure of the work in one evaluation.
  size_t contributions = 0;

  // `proportional` says that the result changes in proportion to `other`.
  void Add(const Dependencies& other, bool proportional);
};

struct LayeredValue {
  enum class Meaning { kNumbers, kScale, kRotation };

  // Its value where no layer has a say.
  glm::dvec3 still{0.0};
  Meaning meaning = Meaning::kNumbers;
  RotationOrder order = kXyz;
  // From the bottom layer up.
  std::vector<Contribution> contributions;

  glm::dvec3 At(Ticks time) const;
  // The sum of its layers' angles, which unlike At keeps count of whole turns.
  glm::dvec3 WindingAt(Ticks time) const;
  Dependencies Depends() const;
};

}  // namespace keyreel::fbx_in
