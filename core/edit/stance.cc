#include "core/edit/stance.h"

#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "core/edit/axes.h"
#include "core/edit/build.h"

namespace keyreel::humanoid {
namespace {

// In degrees. A trunk that is this near to an axis is upright, and the rest is the curve of its spine.
constexpr double kSpineCurve = 12;
constexpr double kHipsSkew = 5;
// An elbow or knee that is bent this far shows which way it hinges.
constexpr double kClearBend = 20;
constexpr double kHingeSkew = 75;
// Nobody who stands has legs that spread further than this.
constexpr double kWidestStand = 15;
constexpr double kLopsided = 20;

// In legs.
constexpr double kAnkleHeight = 0.09;
constexpr double kHighestAnkle = 0.25;
constexpr double kFloorTolerance = 0.06;

glm::dvec3 Snapped(const glm::dvec3& direction, double degrees) {
  for (int axis = 0; axis < 3; ++axis) {
    glm::dvec3 along(0);
    along[axis] = direction[axis] < 0 ? -1 : 1;
    if (DegreesBetween(direction, along) < degrees) return along;
  }
  return direction;
}

// The turn about the unit `axis` that takes `from` nearest to `to`.
glm::dquat Roll(const glm::dvec3& axis, const glm::dvec3& from, const glm::dvec3& to) {
  return glm::angleAxis(std::atan2(glm::dot(glm::cross(from, to), axis), glm::dot(Across(from, axis), to)), axis);
}

class Survey {
 public:
  Survey(const Skeleton& skeleton, const Body& body, Stance& stance)
      : skeleton_(skeleton), body_(body), stance_(stance) {}

  void Run() {
    const glm::dvec3 legs = Width(kUpperLeg);
    const glm::dvec3 left = Snapped(legs != glm::dvec3(0) ? legs : Width(kUpperArm), kHipsSkew);
    if (body_.joints[kHips] == kNone || left == glm::dvec3(0)) return;
    stance_.known = true;
    const glm::dvec3 spine = Spine();
    const glm::dvec3 up = glm::length(spine) > 0 ? glm::normalize(Snapped(spine, kSpineCurve)) : kUp;
    for (const Side side : kSides) {
      stance_.shoulders[side] = {body_.At(side, kUpperArm)};
      stance_.wrists[side] = End(side, kUpperArm, -up * glm::length(spine));
      stance_.ankles[side] = End(side, kUpperLeg, -up * LengthOfBareLeg(side, glm::length(spine)));
    }
    MeasureLegs(glm::normalize(left));
    // Whatever stands on the floor is upright in its own way, however it stoops.
    const glm::dvec3 top = stance_.rests_on_floor ? kUp : up;
    const glm::dquat tilt = Swing(kUp, top);
    stance_.trunk = Roll(top, tilt * kLeftward, left) * tilt;
    stance_.facing = glm::conjugate(tilt) * stance_.trunk;
    for (int part = kHips; part < kParts; ++part) {
      if (LimbOf(part) <= kShoulder) Set(body_.joints[part], stance_.trunk);
    }
    for (const Side side : kSides) {
      TurnHand(side, TurnLimb(side, kUpperArm, stance_.wrists[side]));
      const glm::dquat shin = TurnLimb(side, kUpperLeg, stance_.ankles[side]);
      for (const int limb : {kFoot, kToes}) Set(body_.At(side, limb), stance_.rests_on_floor ? stance_.trunk : shin);
    }
    for (size_t joint = 0; joint < stance_.turns.size(); ++joint) {
      const int parent = skeleton_.joints[joint].parent;
      if (!stance_.turns[joint] && parent != Joint::kNoParent) stance_.turns[joint] = stance_.turns[parent];
    }
    stance_.lopsided = IsLopsided(kUpperArm, stance_.wrists) || IsLopsided(kUpperLeg, stance_.ankles);
  }

 private:
  glm::dvec3 At(int joint) const { return stance_.rest[joint].position; }
  glm::dvec3 At(Side side, int limb) const { return At(body_.At(side, limb)); }
  bool Has(Side side, int limb) const { return body_.At(side, limb) != kNone; }
  bool HasBoth(int limb) const { return Has(kLeft, limb) && Has(kRight, limb); }
  glm::dvec3 Width(int limb) const { return HasBoth(limb) ? At(kLeft, limb) - At(kRight, limb) : glm::dvec3(0); }
  glm::dvec3 Middle(int limb) const { return (At(kLeft, limb) + At(kRight, limb)) / 2.0; }

  void Set(int joint, const glm::dquat& turn) {
    if (joint != kNone) stance_.turns[joint] = turn;
  }

  glm::dvec3 Spine() const {
    const glm::dvec3 bottom = HasBoth(kUpperLeg) ? Middle(kUpperLeg) : At(body_.joints[kHips]);
    for (const int part : {kNeck, kHead}) {
      if (body_.joints[part] != kNone) return At(body_.joints[part]) - bottom;
    }
    return HasBoth(kUpperArm) ? Middle(kUpperArm) - bottom : glm::dvec3(0);
  }

  // To the furthest of its children, looking through those that lie on it. Zero if there is none.
  glm::dvec3 Bone(int joint) const {
    std::vector<bool> on_joint(skeleton_.joints.size());
    on_joint[joint] = true;
    glm::dvec3 bone(0);
    for (int child = joint + 1; child < static_cast<int>(on_joint.size()); ++child) {
      const int parent = skeleton_.joints[child].parent;
      if (parent == Joint::kNoParent || !on_joint[parent]) continue;
      const glm::dvec3 offset = At(child) - At(joint);
      on_joint[child] = glm::length(offset) < 1e-5;
      if (!on_joint[child] && glm::length(offset) > glm::length(bone)) bone = offset;
    }
    return bone;
  }

  // Nothing shows how long a leg of one joint is, as on R6. It reaches the floor, or is as long as the trunk.
  double LengthOfBareLeg(Side side, double trunk) const {
    return Has(side, kUpperLeg) && At(side, kUpperLeg).y > trunk / 3 ? At(side, kUpperLeg).y : trunk;
  }

  // `hanging` serves for a limb that is one joint and no more.
  Point End(Side side, int upper, const glm::dvec3& hanging) const {
    if (!Has(side, upper)) return {};
    if (Has(side, upper + 2)) return {body_.At(side, upper + 2)};
    const int last = body_.At(side, Has(side, upper + 1) ? upper + 1 : upper);
    if (const glm::dvec3 bone = Bone(last); bone != glm::dvec3(0)) return {last, bone};
    return {last, Has(side, upper + 1) ? At(last) - At(side, upper) : hanging};
  }

  // The knee or elbow, or else the limb's end.
  glm::dvec3 Hinge(Side side, int upper, const Point& end) const {
    return Has(side, upper + 1) ? At(side, upper + 1) : stance_.RestOf(end);
  }

  void MeasureLegs(const glm::dvec3& left) {
    if (!HasBoth(kUpperLeg)) return;
    for (const Side side : kSides) {
      const glm::dvec3 knee = Hinge(side, kUpperLeg, stance_.ankles[side]);
      const glm::dvec3 ankle = stance_.RestOf(stance_.ankles[side]);
      stance_.leg += (glm::distance(At(side, kUpperLeg), knee) + glm::distance(knee, ankle)) / 2;
    }
    const double height = stance_.RestOf(stance_.ankles[kLeft]).y;
    const bool level = std::abs(height - stance_.RestOf(stance_.ankles[kRight]).y) < kFloorTolerance * stance_.leg;
    // A Roblox character hangs from its root part, and the floor is wherever its feet are.

    stance_.rests_on_floor = level && absl::c_all_of(kSides, [&](Side side) {
                               return IsUnderBody(side, left) && (is_roblox_ || IsOnFloor(side));
                             });
    stance_.ankle_height = stance_.rests_on_floor ? height : HasBoth(kFoot) ? kAnkleHeight * stance_.leg : 0;
  }

  bool IsUnderBody(Side side, const glm::dvec3& left) const {
    const glm::dvec3 leg = stance_.RestOf(stance_.ankles[side]) - At(side, kUpperLeg);
    return -leg.y > stance_.leg / 2 && DegreesBetween(leg, Across(leg, left)) < kWidestStand;
  }

  bool IsOnFloor(Side side) const {
    const std::vector<bool> foot = Branch(skeleton_, body_.At(side, kFoot));
    double lowest = stance_.RestOf(stance_.ankles[side]).y;
    for (size_t joint = 0; joint < foot.size(); ++joint) {
      if (foot[joint]) lowest = std::min(lowest, stance_.rest[joint].position.y);
    }
    return lowest > -kFloorTolerance * stance_.leg && lowest < kHighestAnkle * stance_.leg;
  }

  // Gives the turn of its lower half.
  glm::dquat TurnLimb(Side side, int upper, const Point& end) {
    if (!Has(side, upper)) return stance_.trunk;
    const glm::dvec3 outward = Outward(side, upper);
    const glm::dvec3 first = Hinge(side, upper, end) - At(side, upper);
    const glm::dvec3 second = stance_.RestOf(end) - Hinge(side, upper, end);
    glm::dquat turn = Swing(stance_.trunk * outward, first) * stance_.trunk;
    const glm::dvec3 bends = turn * (upper == kUpperArm ? kForward : -kForward);
    const double bend = DegreesBetween(first, second);
    const bool hinged = DegreesBetween(bends, Across(second, turn * outward)) < kHingeSkew;
    if (hinged && bend > kClearBend) turn = Roll(turn * outward, bends, second) * turn;
    // A Roblox arm is straight, although its shoulder is on its edge and its elbow in its middle.
    if (is_roblox_ && upper == kUpperArm && !hinged && bend > kClearBend / 2) {
      turn = Swing(stance_.trunk * outward, second) * stance_.trunk;
      stance_.shoulders[side].offset = Across(first, turn * outward);
    }
    Set(body_.At(side, upper), turn);
    turn = Swing(turn * outward, second) * turn;
    Set(body_.At(side, upper + 1), turn);
    return turn;
  }

  void TurnHand(Side side, glm::dquat hand) {
    const glm::dvec3 outward = Outward(side, kHand);
    if (Has(side, kHand) && Has(side, Knuckle(kMiddle, 0))) {
      hand = Swing(hand * outward, At(side, Knuckle(kMiddle, 0)) - At(side, kHand)) * hand;
    }
    if (Has(side, Knuckle(kIndex, 0)) && Has(side, Knuckle(kLittle, 0))) {
      hand = Roll(hand * outward, hand * kForward, At(side, Knuckle(kIndex, 0)) - At(side, Knuckle(kLittle, 0))) * hand;
    }
    Set(body_.At(side, kHand), hand);
    for (int finger = 0; finger < kFingers; ++finger) {
      glm::dquat turn = hand;
      for (int knuckle = 0; knuckle < kKnuckles; ++knuckle) {
        const int limb = Knuckle(finger, knuckle);
        if (!Has(side, limb)) continue;
        const bool more = knuckle + 1 < kKnuckles && Has(side, limb + 1);
        const glm::dvec3 bone = more ? At(side, limb + 1) - At(side, limb) : Bone(body_.At(side, limb));
        turn = Swing(turn * Outward(side, limb), bone) * turn;
        Set(body_.At(side, limb), turn);
      }
    }
  }

  bool IsLopsided(int upper, const std::array<Point, 2>& ends) const {
    if (!HasBoth(upper)) return false;
    const auto bone = [&](Side side) {
      return glm::conjugate(stance_.trunk) * (Hinge(side, upper, ends[side]) - At(side, upper));
    };
    return DegreesBetween(bone(kLeft) * glm::dvec3(-1, 1, 1), bone(kRight)) > kLopsided;
  }

  const Skeleton& skeleton_;
  const Body& body_;
  Stance& stance_;
  bool is_roblox_ = absl::c_any_of(skeleton_.joints, [](const Joint& it) { return it.name == "HumanoidRootPart"; });
};

}  // namespace

glm::dvec3 Outward(Side side, int limb) {
  if (limb >= kUpperLeg && limb <= kToes) return -kUp;
  const glm::dvec3 sideways = side == kLeft ? kLeftward : -kLeftward;
  return limb >= Knuckle(kThumb, 0) && limb < Knuckle(kIndex, 0) ? glm::normalize(sideways + kForward) : sideways;
}

Stance::Stance(const Skeleton& skeleton, const Body& body) : rest(WorldRest(skeleton)), turns(rest.size()) {
  Survey(skeleton, body, *this).Run();
}

}  // namespace keyreel::humanoid
