#include "core/edit/body_shape.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "core/edit/axes.h"
#include "core/edit/build.h"
#include "core/edit/stance.h"
#include "core/model/branches.h"

namespace keyreel::humanoid {
namespace {

// In degrees from the vertical, for the trunk and for each leg.
constexpr double kMostLean = 35;
// The shorter leg, or arm, as a share of the longer.
constexpr double kAlike = 0.8;
// In legs.
constexpr double kShortestFoot = 0.04;

// Joints from the trunk outwards.
using Chain = std::vector<int>;

class ShapeReader {
 public:
  explicit ShapeReader(const Skeleton& skeleton) : skeleton_(skeleton), rest_(WorldRest(skeleton)) {}

  std::optional<Body> Read() {
    // A root on the ground is lower than the toes.
    const int foot = Furthest(-kUp, [&](int it) { return From(kNone, it).size() > 3; });
    if (foot == kNone) return std::nullopt;
    const int other_foot = Furthest(-kUp, [&](int it) { return Part(it, foot, 3); });
    if (other_foot == kNone) return std::nullopt;
    const int hips = CommonAncestor(skeleton_, foot, other_foot);
    std::array<Chain, 2> legs = {From(hips, foot), From(hips, other_foot)};
    const int crown = Furthest(kUp, [&](int it) { return IsBelow(skeleton_, it, hips); });
    if (!Upright(hips, crown) || !Upright(foot, legs[0][0]) || !Upright(other_foot, legs[1][0])) return std::nullopt;
    if (glm::dot(Thigh(legs[0]) - Thigh(legs[1]), glm::cross(kUp, Front(legs))) < 0) std::swap(legs[0], legs[1]);

    const glm::dvec3 left = Thigh(legs[kLeft]) - Thigh(legs[kRight]);
    const auto in_arm = [&](int it) {
      return IsBelow(skeleton_, CommonAncestor(skeleton_, it, crown), hips) && Part(it, crown, 1);
    };
    const std::array<int, 2> hands = {Furthest(left, in_arm), Furthest(-left, in_arm)};
    if (hands[kLeft] == kNone || !Part(hands[kLeft], hands[kRight], 3)) return std::nullopt;
    const int chest = CommonAncestor(skeleton_, hands[kLeft], hands[kRight]);
    const std::array<Chain, 2> arms = {From(chest, hands[kLeft]), From(chest, hands[kRight])};
    if (!IsBelow(skeleton_, crown, chest) || !Alike(legs) || !Alike(arms)) return std::nullopt;

    AddTrunk(hips, chest, crown);
    for (const Side side : kSides) {
      AddLimb(side, kUpperLeg, legs[side]);
      AddLimb(side, kUpperArm, arms[side]);
    }
    return body_;
  }

 private:
  glm::dvec3 At(int joint) const { return rest_[joint].position; }
  double Bone(const Chain& chain, size_t at) const { return glm::distance(At(chain[at]), At(chain[at + 1])); }
  bool Upright(int low, int high) const {
    return At(high).y > At(low).y && DegreesBetween(At(high) - At(low), kUp) < kMostLean;
  }

  int Furthest(const glm::dvec3& direction, const std::function<bool(int)>& among) const {
    int best = kNone;
    for (int joint = 0; joint < static_cast<int>(rest_.size()); ++joint) {
      if ((best == kNone || glm::dot(At(joint) - At(best), direction) >= 0) && among(joint)) best = joint;
    }
    return best;
  }

  // Without `top`.
  Chain From(int top, int end) const {
    Chain chain;
    for (; end != top; end = skeleton_.joints[end].parent) chain.push_back(end);
    absl::c_reverse(chain);
    return chain;
  }

  // Whether each is at least this many joints from where their ways part.
  bool Part(int a, int b, size_t joints) const {
    const int fork = CommonAncestor(skeleton_, a, b);
    return fork != kNone && From(fork, a).size() >= joints && From(fork, b).size() >= joints;
  }

  // Where the thigh or the upper arm is: at the start of the two longest bones in a row.
  size_t Upper(const Chain& limb) const {
    const auto shorter = [&](size_t at) { return std::min(Bone(limb, at), Bone(limb, at + 1)); };
    size_t best = 0;
    for (size_t at = 1; at + 2 < limb.size(); ++at) {
      if (shorter(at) > shorter(best)) best = at;
    }
    return best;
  }

  glm::dvec3 Thigh(const Chain& leg) const { return At(leg[Upper(leg)]); }
  double Length(const Chain& limb) const { return Bone(limb, Upper(limb)) + Bone(limb, Upper(limb) + 1); }
  bool Alike(const std::array<Chain, 2>& limbs) const {
    return Length(limbs[0]) > kAlike * Length(limbs[1]) && Length(limbs[1]) > kAlike * Length(limbs[0]);
  }

  glm::dvec3 Front(const std::array<Chain, 2>& legs) const {
    glm::dvec3 feet(0);
    for (const Chain& leg : legs) feet += Across(At(leg.back()) - At(leg[Upper(leg) + 2]), kUp) / 2.0;
    return glm::length(feet) > kShortestFoot * Length(legs[0]) ? feet : kForward;
  }

  void AddLimb(Side side, int upper, const Chain& limb) {
    const size_t first = Upper(limb);
    for (int part = 0; part < 3; ++part) body_.Add(Sided(side, upper + part), limb[first + part]);
    if (upper == kUpperArm && first > 0) body_.Add(Sided(side, kShoulder), limb[first - 1]);
    if (upper == kUpperLeg && first + 3 < limb.size()) body_.Add(Sided(side, kToes), limb[first + 3]);
  }

  void AddTrunk(int hips, int chest, int crown) {
    body_.Add(kHips, hips);
    for (const int joint : From(hips, chest)) body_.Add(joint == chest ? kChest : kSpine, joint);
    // Of three or more, the last marks the top of the head.
    Chain neck = From(chest, crown);
    if (neck.size() > 2) neck.pop_back();
    for (const int joint : neck) body_.Add(joint == neck.back() ? kHead : kNeck, joint);
  }

  const Skeleton& skeleton_;
  const std::vector<WorldTransform> rest_;
  Body body_;
};

}  // namespace

std::optional<Body> GuessBodyByShape(const Skeleton& skeleton, const Body& named) {
  if (skeleton.joints.empty() || named.At(kLeft, kUpperLeg) != kNone) return std::nullopt;
  return ShapeReader(skeleton).Read();
}

}  // namespace keyreel::humanoid
