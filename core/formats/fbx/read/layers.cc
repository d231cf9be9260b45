#include "core/formats/fbx/read/layers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/playback/rotation.h"

namespace keyreel::fbx_in {
namespace {

using Meaning = LayeredValue::Meaning;

double Handedness(const RotationOrder& order) { return (order[0] + 1) % 3 == order[1] ? 1 : -1; }

// Taylor series about the nearest right angle. They are exact at right angles and faster than the C library,
// whose last bits also vary between systems.
inline std::pair<double, double> SineAndCosine(double degrees) {
  if (degrees == 0) return {0, 1};
  if (!(std::abs(degrees) < 1e9)) degrees = std::isfinite(degrees) ? std::fmod(degrees, 360) : 0;
  const auto quarters = static_cast<int>(degrees * (1.0 / 90) + std::copysign(0.5, degrees));
  const double x = glm::radians(degrees - 90.0 * quarters);
  const double a = x * x;
  const double b = a * a;
  const double sine =
      x * ((1 - a * (1.0 / 6)) +
           b * ((1.0 / 120 - a * (1.0 / 5040)) + b * ((1.0 / 362880 - a * (1.0 / 39916800)) + b * (1.0 / 6227020800))));
  const double cosine =
      (1 - a / 2) + b * ((1.0 / 24 - a * (1.0 / 720)) +
                         b * ((1.0 / 40320 - a * (1.0 / 3628800)) + b * (1.0 / 479001600 - a * (1.0 / 87178291200))));
  const double sign = (quarters & 2) ? -1 : 1;
  return (quarters & 1) ? std::pair(sign * cosine, -sign * sine) : std::pair(sign * sine, sign * cosine);
}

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
  const auto part = [&](int index) {
    return contribution.curves[index] ? contribution.curves[index]->At(time) : contribution.still[index];
  };
  return {part(0), part(1), part(2)};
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

glm::dquat FromEuler(const glm::dvec3& degrees, const RotationOrder& order, glm::dmat3* axes) {
  const auto [i, j, k] = order;
  const double sign = Handedness(order);
  const auto [sx, cx] = SineAndCosine(degrees[i] / 2);
  const auto [sy, cy] = SineAndCosine(degrees[j] / 2);
  const auto [sz, cz] = SineAndCosine(degrees[k] / 2);
  // Takes parts in the order of the turns.
  const auto vector = [&](double first, double second, double third) {
    const auto part = [&](int axis) { return order[0] == axis ? first : order[1] == axis ? second : third; };
    return glm::dvec3(part(0), part(1), part(2));
  };
  if (axes) {
    const double cosine = cz * cz - sz * sz;
    const double sine = 2 * sign * sz * cz;
    const double level = cy * cy - sy * sy;
    (*axes)[i] = vector(level * cosine, level * sine, -2 * sign * sy * cy);
    (*axes)[j] = vector(-sine, cosine, 0);
    (*axes)[k] = vector(0, 0, 1);
  }
  return {cx * cy * cz + sign * sx * sy * sz,
          vector(sx * cy * cz - sign * cx * sy * sz, cx * sy * cz + sign * sx * cy * sz,
                 cx * cy * sz - sign * sx * sy * cz)};
}

void Dependencies::Add(const Dependencies& other, bool proportional) {
  curves.insert(curves.end(), other.curves.begin(), other.curves.end());
  shape = std::max(shape, other.shape);
  if (!proportional && other.shape != Shape::kConstant) shape = std::max(shape, Shape::kSmooth);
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
  if (!proportional && all.shape != Shape::kConstant) all.shape = Shape::kSharp;
  return all;
}

}  // namespace keyreel::fbx_in
