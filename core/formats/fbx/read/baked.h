// A rotation whose Euler curves share their keys, as those of a baked take do. Its spans can be described from those
// keys alone, which is several times faster than trying times between them.
#pragma once

#include <optional>
#include <vector>

#include <glm/mat3x3.hpp>

#include "core/formats/fbx/read/layers.h"

namespace keyreel::fbx_in {

struct BakedSpan {
  // At its end.
  glm::dquat rotation;
  glm::dvec3 angles;
  // Angular velocities at its start and its end, in radians per span.
  glm::dvec3 leaving;
  glm::dvec3 arriving;
  // The most radians by which slerp, and a cubic with those velocities, stray from it.
  double line_error;
  double cubic_error;
};

class BakedRotation {
 public:
  // The rotation `before` * `angles` * `after`. Nothing unless one layer sets the angles, with curves that have keys
  // at exactly `ticks` and no steps or weighted tangents. Those curves must outlive the result.
  static std::optional<BakedRotation> Of(const LayeredValue& angles, const std::vector<Ticks>& ticks,
                                         const glm::dquat& before, const glm::dquat& after);

  // The first span, then the second, and so on up to the last.
  BakedSpan Next();

 private:
  // Null for an angle that does not change.
  std::array<const Curve*, 3> curves_{};
  RotationOrder order_ = kXyz;
  glm::dquat before_{};
  glm::dquat after_{};
  // Where the next span starts: its key, its angles and the axes that they turn about there.
  size_t key_ = 0;
  glm::dvec3 angles_{};
  glm::dmat3 axes_{};
};

}  // namespace keyreel::fbx_in
