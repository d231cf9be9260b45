#include "core/formats/fbx/read/baked.h"

#include <array>
#include <cmath>

namespace keyreel::fbx_in {
namespace {

// glm::abs branches on each sign.
glm::dvec3 Sizes(const glm::dvec3& it) { return {std::abs(it.x), std::abs(it.y), std::abs(it.z)}; }

double Sum(const glm::dvec3& sizes) { return sizes.x + sizes.y + sizes.z; }

}  // namespace

std::optional<BakedRotation> BakedRotation::Of(const LayeredValue& angles, const std::vector<Ticks>& ticks,
                                               const glm::dquat& before, const glm::dquat& after) {
  if (angles.contributions.size() != 1 || angles.contributions[0].layer->mode != Layer::Mode::kReplace) return {};
  BakedRotation baked;
  for (int axis = 0; axis < 3; ++axis) {
    const Curve* curve = angles.contributions[0].curves[axis];
    if (!curve || curve->shape() == Shape::kConstant) continue;
    if (curve->shape() > Shape::kCubic || curve->jumps() || curve->times() != ticks) return {};
    baked.curves_[axis] = curve;
  }
  baked.order_ = angles.order;
  baked.before_ = before;
  baked.after_ = after;
  baked.angles_ = angles.At(ticks[0]);
  FromEuler(baked.angles_, baked.order_, &baked.axes_);
  return baked;
}

BakedSpan BakedRotation::Next() {
  const auto read = [&](int axis) -> std::array<double, 3> {
    if (!curves_[axis]) return {angles_[axis], 0, 0};
    const auto [leaving, arriving] = curves_[axis]->SlopesPerSpan(key_);
    return {curves_[axis]->value(key_ + 1), leaving, arriving};
  };
  const auto [x, x_out, x_in] = read(0);
  const auto [y, y_out, y_in] = read(1);
  const auto [z, z_out, z_in] = read(2);
  const glm::dvec3 angles(x, y, z);
  const glm::dvec3 rise = glm::radians(angles - angles_);
  const glm::dvec3 out = glm::radians(glm::dvec3(x_out, y_out, z_out));
  const glm::dvec3 in = glm::radians(glm::dvec3(x_in, y_in, z_in));
  BakedSpan span{.angles = angles, .leaving = axes_ * out};
  span.rotation = FromEuler(angles, order_, &axes_);
  span.arriving = axes_ * in;
  if (after_.w != 1) span.rotation *= after_;
  if (before_.w != 1) {
    span.rotation = before_ * span.rotation;
    span.leaving = before_ * span.leaving;
    span.arriving = before_ * span.arriving;
  }
  angles_ = angles;
  ++key_;

  const glm::dvec3 early = out - rise;
  const glm::dvec3 late = rise - in;
  const glm::dvec3 bend = glm::max(Sizes(early), Sizes(late));
  const glm::dvec3 pace = Sizes(rise) + bend;
  const double speed = Sum(pace);
  // Whole turns are for the caller to split.
  span.line_error =
      speed > 2 ? HUGE_VAL : Sum(bend) / 4 + (pace.x * pace.y + pace.y * pace.z + pace.z * pace.x) * (1.0 / 6);
  // A Hermite cubic misses by a 384th of the fourth derivative, which is made of products of the angles' first three.
  const double jerk = 6 * Sum(Sizes(early - late));
  const double acceleration = 2 * Sum(bend) + jerk * (1.0 / 3);
  span.cubic_error = (4 * speed * jerk + 3 * acceleration * acceleration) * (1.0 / 768) +
                     speed * speed * (acceleration * (1.0 / 256) + speed * speed * (1.0 / 1000));
  return span;
}

}  // namespace keyreel::fbx_in
