#include "core/formats/fbx/read/baked.h"

#include <cmath>
#include <tuple>

namespace keyreel::fbx_in {
namespace {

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
  glm::dvec3 angles = angles_;
  glm::dvec3 out(0.0);
  glm::dvec3 in(0.0);
  for (int axis = 0; axis < 3; ++axis) {
    if (!curves_[axis]) continue;
    angles[axis] = curves_[axis]->value(key_ + 1);
    std::tie(out[axis], in[axis]) = curves_[axis]->SlopesPerSpan(key_);
  }
  const glm::dvec3 rise = glm::radians(angles - angles_);
  out = glm::radians(out);
  in = glm::radians(in);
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
  const glm::dvec3 bend = glm::max(glm::abs(early), glm::abs(late));
  const glm::dvec3 pace = glm::abs(rise) + bend;
  const double speed = Sum(pace);
  // Whole turns are for the caller to split.
  span.line_error = speed > 2 ? HUGE_VAL : Sum(bend) / 4 + (pace.x * pace.y + pace.y * pace.z + pace.z * pace.x) / 6;
  // A Hermite cubic misses by a 384th of the fourth derivative, which is made of products of the angles' first three.
  const double jerk = 6 * Sum(glm::abs(early - late));
  const double acceleration = 2 * Sum(bend) + jerk / 3;
  span.cubic_error = (4 * speed * jerk + 3 * acceleration * acceleration) * (1.0 / 768) +
                     speed * speed * (acceleration * (1.0 / 256) + speed * speed * (1.0 / 1000));
  return span;
}

}  // namespace keyreel::fbx_in
