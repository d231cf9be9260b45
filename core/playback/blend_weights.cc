#include "core/playback/blend_weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace keyreel::playback {
namespace {

// Within this a point is on a line or a circle. Samples are a thousand times further apart.
constexpr double kOnLine = 1e-9;
constexpr double kNegligibleWeight = 1e-5;

double Cross(const glm::dvec2& a, const glm::dvec2& b) { return a.x * b.y - a.y * b.x; }

Shares Tidied(const std::array<int, 3>& samples, glm::dvec3 weights) {
  for (int corner = 0; corner < 3; ++corner) {
    if (weights[corner] < kNegligibleWeight) weights[corner] = 0;
  }
  weights /= weights.x + weights.y + weights.z;
  Shares shares;
  for (int corner = 0; corner < 3; ++corner) {
    if (weights[corner] > 0) shares.push_back({samples[corner], static_cast<float>(weights[corner])});
  }
  const auto before = [](const Share& a, const Share& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.sample < b.sample;
  };
  for (auto next = shares.begin(); next != shares.end(); ++next) {
    std::iter_swap(next, std::min_element(next, shares.end(), before));
  }
  return shares;
}

}  // namespace

double BlendWeights::Axis::Normalized(double value) const {
  const double place = (value - min) / range;
  return wrap && (place < 0 || place > 1) ? place - std::floor(place) : std::clamp(place, 0.0, 1.0);
}

BlendWeights::BlendWeights(const v1::BlendSpace& space) : flat_(space.axes_size() == 1) {
  for (int index = 0; index < space.axes_size(); ++index) {
    const v1::BlendAxis& axis = space.axes(index);
    axes_[index] = {axis.min(), axis.max() - axis.min(), axis.wrap()};
  }
  for (const v1::BlendSample& sample : space.samples()) {
    points_.emplace_back(axes_[0].Normalized(sample.x()), axes_[1].Normalized(sample.y()));
  }
  if (!flat_ && points_.size() > 2) Triangulate();
  if (triangles_.empty()) JoinInLine();
}

// The points, anticlockwise from the edge's own, on the first empty circle to its left. Empty on the outline.
std::vector<int> BlendWeights::CellLeftOf(Edge edge) const {
  const glm::dvec2 a = points_[edge.first];
  const glm::dvec2 b = points_[edge.second];
  // The angle that an edge fills at a point is largest on that circle.
  std::vector<std::pair<double, int>> angles;
  for (int point = 0; point < static_cast<int>(points_.size()); ++point) {
    const glm::dvec2 p = points_[point];
    const double side = Cross(b - a, p - a);
    if (side > kOnLine * glm::distance(a, b)) angles.emplace_back(std::atan2(side, glm::dot(a - p, b - p)), point);
  }
  if (angles.empty()) return {};
  const double widest = std::max_element(angles.begin(), angles.end())->first;
  std::vector<int> cell = {edge.first, edge.second};
  for (const auto& [angle, point] : angles) {
    if (angle >= widest * (1 - kOnLine)) cell.push_back(point);
  }
  std::sort(cell.begin() + 2, cell.end(), [&](int p, int q) {
    return glm::dot(b - a, glm::normalize(points_[p] - a)) > glm::dot(b - a, glm::normalize(points_[q] - a));
  });
  return cell;
}

// Delaunay's triangles, by gift wrapping. Points on one circle, as in a grid, fan out from the first sample among them.
void BlendWeights::Triangulate() {
  int nearest = 1;
  for (int point = 2; point < static_cast<int>(points_.size()); ++point) {
    if (glm::distance(points_[0], points_[point]) < glm::distance(points_[0], points_[nearest])) nearest = point;
  }
  std::vector<Edge> open = {{0, nearest}, {nearest, 0}};
  std::set<Edge> done;
  while (!open.empty()) {
    const Edge edge = open.back();
    open.pop_back();
    if (!done.insert(edge).second) continue;
    std::vector<int> cell = CellLeftOf(edge);
    if (cell.empty()) edges_.push_back(edge);
    std::rotate(cell.begin(), std::min_element(cell.begin(), cell.end()), cell.end());
    for (size_t corner = 0; corner < cell.size(); ++corner) {
      const int next = cell[(corner + 1) % cell.size()];
      done.emplace(cell[corner], next);
      open.emplace_back(next, cell[corner]);
      if (corner >= 2) triangles_.push_back({cell[0], cell[corner - 1], cell[corner]});
    }
  }
}

void BlendWeights::JoinInLine() {
  const glm::dvec2 start = points_[0];
  const glm::dvec2 way = *std::max_element(points_.begin(), points_.end(), [&](const auto& p, const auto& q) {
    return glm::distance(start, p) < glm::distance(start, q);
  }) - start;
  std::vector<int> order(points_.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](int p, int q) { return glm::dot(points_[p], way) < glm::dot(points_[q], way); });
  edges_.clear();
  for (size_t next = 1; next < order.size(); ++next) edges_.emplace_back(order[next - 1], order[next]);
}

Shares BlendWeights::At(double x, double y) const {
  const glm::dvec2 point(axes_[0].Normalized(x), flat_ ? 0 : axes_[1].Normalized(y));
  for (const std::array<int, 3>& corners : triangles_) {
    const glm::dvec2 a = points_[corners[0]] - point;
    const glm::dvec2 b = points_[corners[1]] - point;
    const glm::dvec2 c = points_[corners[2]] - point;
    const glm::dvec3 areas(Cross(b, c), Cross(c, a), Cross(a, b));
    const glm::dvec3 weights = areas / (areas.x + areas.y + areas.z);
    if (weights.x >= -kOnLine && weights.y >= -kOnLine && weights.z >= -kOnLine) return Tidied(corners, weights);
  }
  Edge best;
  double best_along = 0;
  double least = HUGE_VAL;
  for (const Edge& edge : edges_) {
    const glm::dvec2 start = points_[edge.first];
    const glm::dvec2 way = points_[edge.second] - start;
    const double along = std::clamp(glm::dot(point - start, way) / glm::dot(way, way), 0.0, 1.0);
    const double distance = glm::distance(point, start + along * way);
    if (!(distance < least)) continue;
    least = distance;
    best = edge;
    best_along = along;
  }
  return Tidied({best.first, best.second, 0}, {1 - best_along, best_along, 0});
}

}  // namespace keyreel::playback
