#include "core/formats/fbx/read/layers.h"

#include <algorithm>
#include <cmath>

#include "core/playback/rotation.h"

namespace keyreel::fbx_in {
namespace {

using Meaning = LayeredValue::Meaning;

double Handedness(const RotationOrder& order) { return (order[0] + 1) % 3 == order[1] ? 1 : -1; }

glm::dvec3 ToEuler(const glm::dquat& rotation, const RotationOrder& order) {
  const auto [i, j, k] = order;
  const double sign = Handedness(order);
  const glm::dmat3 matrix = glm::mat3_cast(rotation);
  const double level = std::hypot(matrix[i][i], matrix[i][j]);
  glm::dvec3 radians(0.0);
  radians[j] = std::atan2(-sign * matrix[i][k], level);
  if (level > 1e-8) {
    radians[i] = std::atan2(sign * matrix[j][k], matrix[k][k]);
    radians[k] = std::atan2(sign * matrix[i][j], matrix[i][i]);
  } else {
    radians[i] = std::atan2(-sign * matrix[k][j], matrix[j][j]);
  }
  return glm::degrees(radians);
}

glm::dvec3 ValueAt(const Contribution& contribution, Ticks time) {
  glm::dvec3 value = contribution.still;
  for (int part = 0; part < 3; ++part) {
    if (const Curve* curve = contribution.curves[part]) value[part] = curve->At(time);
  }
  return value;
}

// A mirroring scale keeps its sign at any weight but 0.
glm::dvec3 Power(const glm::dvec3& scale, double weight) {
  return weight == 0 ? glm::dvec3(1.0) : glm::sign(scale) * glm::pow(glm::abs(scale), glm::dvec3(weight));
}

bool Composes(const Layer& layer, Meaning meaning) {
  if (layer.mode == Layer::Mode::kReplace) return false;
  return meaning == Meaning::kRotation ? layer.composes_rotations
                                       : meaning == Meaning::kScale && layer.multiplies_scales;
}

}  // namespace

glm::dquat FromEuler(const glm::dvec3& degrees, const RotationOrder& order) {
  const glm::dvec3 half = glm::radians(degrees) / 2.0;
  const auto [i, j, k] = order;
  const double sign = Handedness(order);
  const glm::dvec3 c(std::cos(half[i]), std::cos(half[j]), std::cos(half[k]));
  const glm::dvec3 s(std::sin(half[i]), std::sin(half[j]), std::sin(half[k]));
  glm::dvec3 axis;
  axis[i] = s.x * c.y * c.z - sign * c.x * s.y * s.z;
  axis[j] = c.x * s.y * c.z + sign * s.x * c.y * s.z;
  axis[k] = c.x * c.y * s.z - sign * s.x * s.y * c.z;
  return {c.x * c.y * c.z + sign * s.x * s.y * s.z, axis};
}

void Dependencies::Add(const Dependencies& other, bool proportional) {
  curves.insert(curves.end(), other.curves.begin(), other.curves.end());
  shape = std::max(shape, proportional || other.shape == Shape::kConstant ? other.shape : Shape::kOther);
  contributions += other.contributions;
}

glm::dvec3 LayeredValue::At(Ticks time) const {
  glm::dvec3 below = still;
  for (const Contribution& contribution : contributions) {
    const Layer& layer = *contribution.layer;
    const glm::dvec3 value = ValueAt(contribution, time);
    if (layer.mode == Layer::Mode::kReplace) {
      below = value;
      continue;
    }
    const double weight =
        std::clamp((layer.weight_curve ? layer.weight_curve->At(time) : layer.weight) / 100, 0.0, 1.0);
    const bool adds = layer.mode == Layer::Mode::kAdd;
    if (!Composes(layer, meaning)) {
      below = below * (adds ? 1 : 1 - weight) + value * weight;
    } else if (meaning == Meaning::kScale) {
      below = Power(below, adds ? 1 : 1 - weight) * Power(value, weight);
    } else {
      const glm::dquat from = FromEuler(below, order);
      const glm::dquat turn = FromEuler(value, order);
      below = ToEuler(Slerp(from, adds ? from * turn : turn, weight), order);
    }
  }
  return below;
}

glm::dvec3 LayeredValue::WindingAt(Ticks time) const {
  glm::dvec3 sum(0.0);
  for (const Contribution& contribution : contributions) sum += ValueAt(contribution, time);
  return sum;
}

Dependencies LayeredValue::Depends() const {
  Dependencies all{.contributions = contributions.size()};
  bool proportional = true;
  for (const Contribution& contribution : contributions) {
    const Layer& layer = *contribution.layer;
    for (const Curve* curve : contribution.curves) {
      if (curve) all.Add({{curve}, curve->shape()}, true);
    }
    if (layer.weight_curve && layer.mode != Layer::Mode::kReplace) {
      all.Add({{layer.weight_curve}, layer.weight_curve->shape()}, false);
    }
    proportional &= !Composes(layer, meaning);
  }
  if (!proportional && all.shape != Shape::kConstant) all.shape = Shape::kOther;
  return all;
}

}  // namespace keyreel::fbx_in
