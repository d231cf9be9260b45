// Transforms as matrices, and back.
#pragma once

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

#include "keyreel/model/transform.h"

namespace keyreel {

inline glm::dmat4 ToMatrix(const Transform& transform) {
  glm::dmat4 matrix = glm::mat4_cast(glm::normalize(glm::dquat(transform.rotation)));
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= transform.scale[axis];
  matrix[3] = glm::dvec4(transform.translation, 1);
  return matrix;
}

// Whether `matrix` is finite as floats, and has an inverse.
inline bool IsUsable(const glm::dmat4& matrix) {
  for (int at = 0; at < 16; ++at) {
    if (!(std::abs(matrix[at / 4][at % 4]) < 1e30)) return false;
  }
  return std::abs(glm::determinant(matrix)) > 1e-60;
}

// A mirror goes on the axes that are negative in `like`, or else on X. Shear is lost.
inline Transform Decompose(const glm::dmat4& matrix, glm::vec3 like = glm::vec3(1)) {
  glm::dmat3 axes(matrix);
  glm::dvec3 signs(like.x < 0 ? -1 : 1, like.y < 0 ? -1 : 1, like.z < 0 ? -1 : 1);
  if (glm::determinant(axes) * signs.x * signs.y * signs.z < 0) signs.x = -signs.x;
  glm::dvec3 scale;
  for (int axis = 0; axis < 3; ++axis) {
    scale[axis] = glm::length(axes[axis]) * signs[axis];
    if (scale[axis] != 0) axes[axis] /= scale[axis];
  }
  // An axis with no length has no direction of its own, so it takes one at right angles to the others.
  for (int axis = 0; axis < 3; ++axis) {
    if (scale[axis] != 0) continue;
    const glm::dvec3 next = axes[(axis + 1) % 3];
    const glm::dvec3 last = axes[(axis + 2) % 3];
    glm::dvec3 across = glm::cross(next, last);
    if (glm::length(across) == 0) {
      const glm::dvec3 known = next + last;
      across = glm::cross(known, std::abs(known.x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0));
    }
    axes[axis] = glm::length(across) == 0 ? glm::dmat3(1)[axis] : glm::normalize(across);
  }
  const glm::dquat rotation = scale == glm::dvec3(0) ? glm::dquat(1, 0, 0, 0) : glm::normalize(glm::quat_cast(axes));
  return {glm::vec3(matrix[3]), glm::quat(rotation), glm::vec3(scale)};
}

// Whether `transform`, which `matrix` was decomposed into, falls short of it.
inline bool LostShear(const glm::dmat4& matrix, const Transform& transform) {
  const glm::dmat4 again = ToMatrix(transform);
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3 wanted(matrix[axis]);
    if (!(glm::distance(glm::dvec3(again[axis]), wanted) <= 1e-3 * glm::length(wanted))) return true;
  }
  return false;
}

}  // namespace keyreel
