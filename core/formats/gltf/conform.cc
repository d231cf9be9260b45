#include "core/formats/gltf/conform.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "absl/types/span.h"
#include "core/formats/gltf/playable.h"

namespace keyreel::gltf {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

// The validator's allowance for each weight that is not zero.
constexpr double kWeightRounding = 2e-7;
constexpr double kVisibleWeightError = 0.01;

size_t InfluencesOf(const v1::Geometry& geometry) { return geometry.weights_size() / (geometry.positions_size() / 3); }

bool WeightsConform(absl::Span<const uint32_t> joints, absl::Span<const float> weights, std::vector<uint32_t>& used) {
  used.clear();
  float sum = 0;
  for (size_t at = 0; at < weights.size(); ++at) {
    if (weights[at] < 0) return false;
    if (weights[at] > 0) used.push_back(joints[at]);
    sum += weights[at];
  }
  std::sort(used.begin(), used.end());
  return std::abs(sum - 1) <= kWeightRounding * static_cast<double>(used.size()) &&
         std::adjacent_find(used.begin(), used.end()) == used.end();
}

// Gives how far their sum was from 1.
double FixWeights(absl::Span<uint32_t> joints, absl::Span<float> weights) {
  std::map<uint32_t, double> by_joint;
  double sum = 0;
  for (size_t at = 0; at < weights.size(); ++at) {
    if (weights[at] <= 0) continue;
    by_joint[joints[at]] += weights[at];
    sum += weights[at];
  }
  if (by_joint.empty()) by_joint[joints[0]] = 1;
  for (size_t at = 0; at < weights.size(); ++at) {
    const auto share = by_joint.extract(joints[at]);
    weights[at] = share ? static_cast<float>(sum == 0 ? 1 : share.mapped() / sum) : 0;
    if (!share) joints[at] = 0;
  }
  return std::abs(sum - 1);
}

// A tangent has a fourth number, its handedness.
bool DirectionConforms(const float* direction, int width) {
  return IsUnit({direction, 3}) && (width == 3 || std::abs(direction[3]) == 1);
}

bool DirectionsConform(const Floats& numbers, int width) {
  for (int at = 0; at < numbers.size(); at += width) {
    if (!DirectionConforms(&numbers[at], width)) return false;
  }
  return true;
}

void FixDirections(Floats& numbers, int width) {
  for (int at = 0; at < numbers.size(); at += width) {
    if (DirectionConforms(&numbers[at], width)) continue;
    const glm::dvec3 given(numbers[at], numbers[at + 1], numbers[at + 2]);
    const glm::vec3 unit = glm::length(given) > 0 ? glm::normalize(given) : glm::dvec3(0, 1, 0);
    for (int axis = 0; axis < 3; ++axis) numbers[at + axis] = unit[axis];
    if (width > 3) numbers[at + 3] = numbers[at + 3] < 0 ? -1 : 1;
  }
}

bool ColorsConform(const Floats& colors) {
  return std::all_of(colors.begin(), colors.end(), [](float number) { return number >= 0 && number <= 1; });
}

}  // namespace

bool Conforms(const v1::Geometry& geometry) {
  const size_t influences = InfluencesOf(geometry);
  std::vector<uint32_t> used;
  for (int at = 0; at < geometry.weights_size(); at += static_cast<int>(influences)) {
    if (!WeightsConform({&geometry.joints()[at], influences}, {&geometry.weights()[at], influences}, used))
      return false;
  }
  for (const v1::MorphDeltas& morph : geometry.morphs()) {
    if (morph.normals_size() > geometry.normals_size() || morph.tangents_size() > geometry.tangents_size())
      return false;
  }
  return DirectionsConform(geometry.normals(), 3) && DirectionsConform(geometry.tangents(), 4) &&
         ColorsConform(geometry.colors());
}

bool Conform(v1::Geometry& geometry) {
  bool visible = !ColorsConform(geometry.colors());
  for (float& number : *geometry.mutable_colors()) number = std::clamp(number, 0.0F, 1.0F);
  const size_t influences = InfluencesOf(geometry);
  std::vector<uint32_t> used;
  for (int at = 0; at < geometry.weights_size(); at += static_cast<int>(influences)) {
    const absl::Span<uint32_t> joints(geometry.mutable_joints()->Mutable(at), influences);
    const absl::Span<float> weights(geometry.mutable_weights()->Mutable(at), influences);
    if (!WeightsConform(joints, weights, used) && FixWeights(joints, weights) > kVisibleWeightError) visible = true;
  }
  FixDirections(*geometry.mutable_normals(), 3);
  FixDirections(*geometry.mutable_tangents(), 4);
  for (v1::MorphDeltas& morph : *geometry.mutable_morphs()) {
    if (geometry.normals().empty()) morph.clear_normals();
    if (geometry.tangents().empty()) morph.clear_tangents();
  }
  return visible;
}

}  // namespace keyreel::gltf
