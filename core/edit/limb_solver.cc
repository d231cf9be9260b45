#include <algorithm>
#include <cmath>

#include "core/edit/axes.h"
#include "core/edit/build.h"
#include "core/edit/rig_parts.h"
#include "core/playback/rotation.h"
#include "keyreel/edit/control_rig.h"

namespace keyreel {
namespace {

// Of a limb's length. A nearly straight knee moves far for the smallest change of reach, so a float's rounding of the
// target must count as none.
constexpr double kSlack = 2e-5;
// Radians.
constexpr double kNoTurn = 2e-5;
// Of the upper bone. A knee that is further than this from straight says by itself which way it bends.
constexpr double kClearlyBent = 0.1;

const glm::dquat kStill(1, 0, 0, 0);

// The shortest turn from one direction to another. For opposite ones, it is about `axis`.
glm::dquat Swing(const glm::dvec3& from, const glm::dvec3& to, const glm::dvec3& axis) {
  const double scale = glm::length(from) * glm::length(to);
  const glm::dquat turn(scale + glm::dot(from, to), glm::cross(from, to));
  if (!(scale > 0)) return kStill;
  return glm::length(turn) > 1e-9 * scale ? glm::normalize(turn) : glm::dquat(0, axis);
}

// Turns in the world, each on top of those before it.
struct Turns {
  glm::dquat upper = kStill;
  glm::dquat lower = kStill;
};

// Every point is measured from the upper joint. `neutral` is the pole that would leave the limb's plane as it is.
Turns Reach(const glm::dvec3& knee, const glm::dvec3& end, const glm::dvec3& neutral, const glm::dvec3& target,
            const glm::dvec3& pole) {
  const double upper = glm::length(knee);
  const double lower = glm::distance(knee, end);
  const double reach = glm::length(end);
  const double slack = kSlack * (upper + lower);
  if (!(std::min({upper, lower, reach}) > slack)) return {};
  const glm::dvec3 was_along = end / reach;
  const glm::dvec3 was_forward = glm::normalize(Across(neutral, was_along));
  if (!std::isfinite(was_forward.x)) return {};
  const double wanted = glm::length(target);
  const glm::dvec3 along = wanted > slack ? target / wanted : was_along;

  // First the whole limb swings to the target, and rolls until it faces the pole.
  glm::dquat whole = Swing(was_along, along, glm::cross(was_along, was_forward));
  if (const glm::dvec3 side = Across(pole, along); glm::length(side) > slack) {
    whole = Swing(whole * was_forward, side, along) * whole;
  }
  const glm::dvec3 forward = whole * was_forward;

  // Then it bends until it is as long as it should be.
  const double longer = std::copysign(std::max(std::abs(wanted - reach) - slack, 0.0), wanted - reach);
  if (longer == 0) return {whole};
  const double distance = std::clamp(reach + longer, std::abs(upper - lower) + slack, upper + lower);
  const double down = (upper * upper - lower * lower + distance * distance) / (2 * distance);
  const double out = std::sqrt(std::max(upper * upper - down * down, 0.0));
  glm::dvec3 bend = Across(whole * knee, along);
  const double was_out = glm::length(bend);
  if (out <= was_out || was_out > kClearlyBent * upper) {
    bend *= was_out > 0 ? out / was_out : 0;
  } else {
    // A straight or overstretched limb bends forwards.
    const double ahead = glm::dot(bend, forward);
    bend += forward * (std::sqrt(ahead * ahead + out * out - was_out * was_out) - ahead);
  }
  const glm::dvec3 hinge = glm::cross(along, forward);
  const glm::dvec3 new_knee = along * down + bend;
  const glm::dquat first = Swing(whole * knee, new_knee, hinge) * whole;
  return {first, Swing(first * (end - knee), along * distance - new_knee, hinge)};
}

// A turn of the world as a child of `parent` needs it. That differs from the parent's rotation if it is mirrored.
glm::dquat InSpaceOf(const WorldTransform& parent, const glm::dquat& turn) {
  const glm::dmat3 axes(glm::normalize(parent.basis[0]), glm::normalize(parent.basis[1]),
                        glm::normalize(parent.basis[2]));
  const glm::dvec3 axis = glm::transpose(axes) * glm::dvec3(turn.x, turn.y, turn.z);
  const glm::dquat own = glm::normalize(glm::dquat(turn.w, glm::determinant(axes) < 0 ? -axis : axis));
  return std::isfinite(own.w) ? own : kStill;
}

}  // namespace

LimbSolver::LimbSolver(const Skeleton& skeleton) : skeleton_(skeleton) {
  if (!IsRigged(skeleton)) return;
  const JointIndex joints = IndexJoints(skeleton);
  const std::vector<WorldTransform> rest = WorldRest(skeleton);
  for (const v1::Limb& limb : skeleton.settings.limbs()) {
    const auto target = joints.find(TargetName(limb.name()));
    const auto pole = joints.find(PoleName(limb.name()));
    if (target == joints.end() || pole == joints.end()) continue;
    const int upper = joints.at(limb.upper());
    chains_.push_back({limb.name(), upper, joints.at(limb.lower()), joints.at(limb.end()), target->second, pole->second,
                       Within(rest[upper], rest[pole->second].position)});
  }
  std::ranges::sort(chains_, {}, &Chain::upper);
}

std::vector<bool> LimbSolver::Solve(const std::map<std::string, float>& curves, absl::Span<Transform> pose) const {
  std::vector<bool> turned;
  for (const Chain& chain : chains_) {
    turned.push_back(false);
    const auto curve = curves.find(TargetName(chain.name));
    const double weight = curve == curves.end() ? 1 : std::clamp<double>(curve->second, 0, 1);
    if (weight == 0) continue;
    const std::vector<WorldTransform> world = WorldOf(skeleton_, pose);
    const auto from_upper = [&](int joint) { return world[joint].position - world[chain.upper].position; };
    const Turns turns =
        Reach(from_upper(chain.lower), from_upper(chain.end), world[chain.upper].basis * chain.neutral_pole,
              from_upper(chain.target), from_upper(chain.pole));
    const glm::dquat both = turns.lower * turns.upper;
    const glm::dquat at_end = world[chain.target].rotation * glm::conjugate(world[chain.end].rotation);
    // Each joint's own turn, as it would be before those above it are made.
    const std::pair<int, glm::dquat> own[] = {{chain.upper, turns.upper},
                                              {chain.lower, glm::conjugate(turns.upper) * both},
                                              {chain.end, glm::conjugate(both) * at_end}};
    if (std::ranges::all_of(own, [](const auto& it) { return !(AngleBetween(it.second, kStill) > kNoTurn); })) continue;
    turned.back() = true;
    for (const auto& [joint, turn] : own) {
      const int parent = skeleton_.joints[joint].parent;
      const glm::dquat was = Unit(pose[joint].rotation);
      const glm::dquat now = InSpaceOf(parent < 0 ? WorldTransform() : world[parent], turn) * was;
      pose[joint].rotation = glm::quat(glm::slerp(was, now, weight));
    }
  }
  return turned;
}

}  // namespace keyreel
