// This is the method of surface nets: one vertex in each grid cell that the skin crosses, and a quad across each edge.
#include "examples/mannequin/sculpt.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace keyreel::mannequin {
namespace {

float SmoothMin(float a, float b, float melt) {
  const float overlap = std::max(1 - std::abs(a - b) / melt, 0.F);
  return std::min(a, b) - overlap * overlap * melt / 4;
}

class Net {
 public:
  Net(const std::vector<Lump>& lumps, float spacing) : lumps_(lumps), spacing_(spacing) {}

  Surface Weave() {
    glm::vec3 low(HUGE_VALF);
    glm::vec3 high(-HUGE_VALF);
    for (const Lump& lump : lumps_) {
      const glm::vec3 reach = std::max(lump.from_radius, lump.to_radius) * lump.stretch + lump.melt + spacing_;
      low = glm::min(low, glm::min(lump.from, lump.to) - reach);
      high = glm::max(high, glm::max(lump.from, lump.to) + reach);
    }
    const glm::ivec3 first = glm::floor(low / spacing_);
    const glm::ivec3 last = glm::ceil(high / spacing_);
    for (int x = first.x; x <= last.x; ++x) {
      for (int y = first.y; y <= last.y; ++y) {
        for (int z = first.z; z <= last.z; ++z) AddQuads({x, y, z});
      }
    }
    return surface_;
  }

 private:
  float Distance(const glm::vec3& point) const {
    constexpr float kSoleRounding = 0.01F;
    float distance = HUGE_VALF;
    for (const Lump& lump : lumps_) distance = SmoothMin(distance, lump.Distance(point), lump.melt);
    return -SmoothMin(-distance, point.y, kSoleRounding);
  }

  float DistanceAt(const glm::ivec3& corner) const { return Distance(glm::vec3(corner) * spacing_); }

  glm::vec3 Normal(const glm::vec3& point) const {
    glm::vec3 slope;
    for (int axis = 0; axis < 3; ++axis) {
      glm::vec3 step(0);
      step[axis] = spacing_ / 4;
      slope[axis] = Distance(point + step) - Distance(point - step);
    }
    return glm::normalize(slope);
  }

  // The vertex of the cell whose lowest corner is `cell`: its centre, slid onto the skin.
  uint32_t Vertex(const glm::ivec3& cell) {
    const auto [entry, added] = vertices_.emplace(std::array{cell.x, cell.y, cell.z}, surface_.positions.size());
    if (added) {
      glm::vec3 point = (glm::vec3(cell) + 0.5F) * spacing_;
      for (int pass = 0; pass < 6; ++pass) point -= Normal(point) * Distance(point);
      surface_.positions.push_back(point);
      surface_.normals.push_back(Normal(point));
    }
    return entry->second;
  }

  void AddQuads(const glm::ivec3& corner) {
    const float distance = DistanceAt(corner);
    if (std::abs(distance) > 2 * spacing_) return;
    const bool inside = distance < 0;
    for (int axis = 0; axis < 3; ++axis) {
      std::array<glm::ivec3, 3> steps{};
      for (int turn = 0; turn < 3; ++turn) steps[turn][(axis + turn) % 3] = 1;
      const auto& [along, u, v] = steps;
      if ((DistanceAt(corner + along) < 0) == inside) continue;
      std::array quad = {Vertex(corner - u - v), Vertex(corner - v), Vertex(corner), Vertex(corner - u)};
      if (!inside) std::swap(quad[1], quad[3]);
      surface_.indices.insert(surface_.indices.end(), {quad[0], quad[1], quad[2], quad[0], quad[2], quad[3]});
    }
  }

  const std::vector<Lump>& lumps_;
  float spacing_;
  std::map<std::array<int, 3>, uint32_t> vertices_;
  Surface surface_;
};

}  // namespace

float Lump::Distance(const glm::vec3& point) const {
  const glm::vec3 offset = (point - from) / stretch;
  const glm::vec3 axis = (to - from) / stretch;
  const float along = from == to ? 0 : std::clamp(glm::dot(offset, axis) / glm::dot(axis, axis), 0.F, 1.F);
  const float distance = glm::length(offset - axis * along) - std::lerp(from_radius, to_radius, along);
  return distance * std::min({stretch.x, stretch.y, stretch.z});
}

Surface Sculpt(const std::vector<Lump>& lumps, float spacing) { return Net(lumps, spacing).Weave(); }

}  // namespace keyreel::mannequin
