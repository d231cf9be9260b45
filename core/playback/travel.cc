#include "core/playback/travel.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace keyreel::playback {
namespace {

// Radians. Below it the closed forms lose their precision, and their limits are as good.
constexpr double kSmallAngle = 1e-4;
// Cells. A place this near to a line of the grid is on it.
constexpr double kOnLine = 1e-6;

// The form of both maps between the path of a screw motion and its chord.
glm::dvec3 Bent(const glm::dvec3& vector, const glm::dvec3& turn, double once, double twice) {
  const glm::dvec3 across = glm::cross(turn, vector);
  return vector + once * across + twice * glm::cross(turn, across);
}

}  // namespace

RootMotion Between(const RootMotion& from, const RootMotion& to) {
  const glm::dquat undo = glm::conjugate(from.rotation);
  RootMotion motion{undo * (to.position - from.position), glm::normalize(undo * to.rotation)};
  for (int axis = 0; axis < 3; ++axis) {
    if (from.scale[axis] == 0) continue;
    motion.position[axis] /= from.scale[axis];
    motion.scale[axis] = to.scale[axis] / from.scale[axis];
  }
  return motion;
}

RootMotion Repeated(RootMotion motion, uint64_t times) {
  RootMotion total;
  for (; times > 0; times /= 2) {
    if (times % 2 == 1) total = Then(total, motion);
    motion = Then(motion, motion);
  }
  return total;
}

void MotionSum::Add(const RootMotion& motion, double weight) {
  if (weight <= 0) return;
  const glm::dquat rotation = motion.rotation.w < 0 ? -motion.rotation : motion.rotation;
  const glm::dvec3 axis(rotation.x, rotation.y, rotation.z);
  const double sine = glm::length(axis);
  const double angle = 2 * std::atan2(sine, rotation.w);
  const glm::dvec3 turn = sine > 0 ? axis * (angle / sine) : axis;
  const double bend = angle < kSmallAngle ? 1.0 / 12 : (1 - angle / 2 * rotation.w / sine) / (angle * angle);
  advance_ += weight * Bent(motion.position, turn, -0.5, bend);
  turn_ += weight * turn;
  scale_ += weight * motion.scale;
  weight_ += weight;
}

RootMotion MotionSum::Total() const {
  const double weight = std::max(weight_, 1.0);
  const glm::dvec3 turn = turn_ / weight;
  const double angle = glm::length(turn);
  const double half_sinc = angle > 0 ? std::sin(angle / 2) / angle : 0.5;
  const double bend = angle < kSmallAngle ? 1.0 / 6 : (angle - std::sin(angle)) / (angle * angle * angle);
  return {Bent(advance_ / weight, turn, 2 * half_sinc * half_sinc, bend),
          glm::dquat(std::cos(angle / 2), half_sinc * turn), (scale_ + (weight - weight_)) / weight};
}

RootMotion Mixed(const RootMotion& from, const RootMotion& to, double weight) {
  MotionSum sum;
  sum.Add(from, 1 - weight);
  sum.Add(to, weight);
  return sum.Total();
}

void CutAtGrid(double from, double distance, double share, absl::FunctionRef<void(double, double, bool)> visit) {
  const double total = std::abs(distance);
  const int most = static_cast<int>(std::ceil(share * kMostPieces));
  if (total > most + 1) {
    const int pieces = std::max(most, 1);
    for (int piece = 0; piece < pieces; ++piece) visit(1.0 * piece / pieces, (piece + 1.0) / pieces, true);
    return;
  }
  const double start = distance < 0 ? -from : from;
  double line = std::floor(start + kOnLine) + 1 - start;
  double done = 0;
  while (line < total - kOnLine) {
    visit(std::exchange(done, line / total), line / total, true);
    line += 1;
  }
  visit(done, 1, line <= total + kOnLine);
}

}  // namespace keyreel::playback
