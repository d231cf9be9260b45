#include "client/editor/viewport/shapes.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace keyreel::editor {
namespace {

// Two pyramids that share a square around `waist`.
void AddSpindle(const glm::dvec3& from, const glm::dvec3& waist, const glm::dvec3& to, const glm::dquat& turn,
                double width, const glm::vec4& colour, std::vector<Vertex>& triangles) {
  const glm::dvec3 along = glm::normalize(to - from);
  // The joint's own axes, so that a twist shows.
  const glm::dvec3 x = turn * glm::dvec3(1, 0, 0);
  const glm::dvec3 side =
      width * glm::normalize(glm::cross(along, std::abs(glm::dot(along, x)) < 0.8 ? x : turn * glm::dvec3(0, 0, 1)));
  const std::array corners = {side, glm::cross(along, side), -side, -glm::cross(along, side)};
  for (size_t corner = 0; corner < corners.size(); ++corner) {
    const glm::dvec3 a = waist + corners[corner];
    const glm::dvec3 b = waist + corners[(corner + 1) % corners.size()];
    for (const glm::dvec3& point : {from, b, a, to, a, b}) triangles.push_back({point, colour});
  }
}

}  // namespace

std::vector<Vertex> FloorGrid(const Camera& camera) {
  const double reach = camera.distance * 1.6;
  const double spacing = std::pow(10, std::floor(std::log10(reach / 4)));
  const int lines = static_cast<int>(reach / spacing);
  constexpr int kPieces = 12;
  std::vector<Vertex> vertices;
  for (const int axis : {0, 2}) {
    const int other = 2 - axis;
    for (int line = -lines; line <= lines; ++line) {
      const double number = std::round(camera.target[other] / spacing) + line;
      glm::vec4 colour(0.13F, 0.14F, 0.16F, std::fmod(number, 10) == 0 ? 0.9F : 0.4F);
      if (number == 0) colour = axis == 0 ? glm::vec4(0.4F, 0.07F, 0.07F, 1) : glm::vec4(0.07F, 0.15F, 0.45F, 1);
      for (int end = 1; end <= 2 * kPieces; ++end) {
        glm::dvec3 point(0, -camera.target.y, 0);
        point[other] = number * spacing - camera.target[other];
        const int piece = end / 2;
        point[axis] = reach * (2.0 * piece / kPieces - 1);
        const auto fade = static_cast<float>(std::max(0.0, 1 - std::hypot(point.x, point.z) / reach));
        vertices.push_back({point, colour * glm::vec4(1, 1, 1, fade)});
      }
    }
  }
  return vertices;
}

std::vector<Vertex> SolidBones(const Figure& figure, const glm::dvec3& origin) {
  const std::vector<Joint>& joints = figure.skeleton().joints;
  std::vector<double> lengths;
  for (size_t joint = 0; joint < figure.own_joints; ++joint) {
    if (joints[joint].parent == Joint::kNoParent) continue;
    const double length = glm::distance(figure.world[joint].position, figure.world[joints[joint].parent].position);
    if (length > 1e-9) lengths.push_back(length);
  }
  std::sort(lengths.begin(), lengths.end());
  const double usual = lengths.empty() ? 0.3 : lengths[(lengths.size() - 1) * 4 / 5];
  std::vector<Vertex> triangles;
  for (size_t joint = 0; joint < figure.own_joints; ++joint) {
    const glm::dvec3 end = figure.world[joint].position - origin;
    double knob = usual * 0.06;
    if (joints[joint].parent != Joint::kNoParent) {
      const WorldTransform& parent = figure.world[joints[joint].parent];
      const glm::dvec3 start = parent.position - origin;
      if (const double length = glm::distance(start, end); length > 1e-9) {
        // One that is far longer than the rest is no limb, but a tie to a root that stayed behind.
        const double width = length > 4 * usual ? usual * 0.015 : std::min(length, usual) * 0.13;
        AddSpindle(start, glm::mix(start, end, 0.2), end, parent.rotation, width, {0.55F, 0.6F, 0.68F, 1}, triangles);
        knob = std::min(knob, length * 0.15);
      }
    }
    const glm::dquat& turn = figure.world[joint].rotation;
    const glm::dvec3 up = turn * glm::dvec3(0, knob, 0);
    AddSpindle(end - up, end, end + up, turn, knob, {0.15F, 0.4F, 0.8F, 1}, triangles);
  }
  return triangles;
}

}  // namespace keyreel::editor
