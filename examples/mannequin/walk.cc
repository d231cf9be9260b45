// A `phase` runs from 0 to 1 over two steps. For a limb, it starts when the heel on that side lands.
#include "examples/mannequin/walk.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "examples/mannequin/body.h"
#include "examples/mannequin/rig.h"
#include "keyreel/edit/keyframes.h"

namespace keyreel::mannequin {
namespace {

constexpr int kFrames = 32;
constexpr float kToeOff = 0.6F;
constexpr glm::vec3 kX(1, 0, 0);
constexpr glm::vec3 kY(0, 1, 0);
constexpr glm::vec3 kZ(0, 0, 1);

glm::quat Turn(float degrees, const glm::vec3& axis) { return glm::angleAxis(glm::radians(degrees), axis); }

// Swings between -1 and 1, and is 1 at each whole number.
float Wave(float phase) { return std::cos(glm::two_pi<float>() * phase); }

Pose Turned(std::string name, const glm::quat& rotation, std::vector<Pose> children = {}) {
  return {.name = std::move(name), .delta = {.rotation = rotation}, .children = std::move(children)};
}

// Degrees that the heel is raised: it lands toes up, lies flat, peels off the ground and swings through.
float FootPitch(float phase) {
  const auto ramp = [phase](float from, float to) { return glm::smoothstep(from, to, phase); };
  const float peel = ramp(0.26F, 0.68F);
  return -16 * (1 - ramp(0, 0.11F)) + 58 * peel * peel - 74 * ramp(0.64F, 1);
}

// Where the ankle is for a foot on the left. While it bears weight, the foot moves back at the ground's speed.
glm::vec3 AnklePosition(float phase) {
  constexpr float kLanding = 0.3F;
  constexpr float kTrack = 0.085F;
  constexpr float kLift = 0.045F;
  constexpr glm::vec3 kHeel(kAnkle.x, 0.02F, -0.04F);
  const float swing = std::max(phase - kToeOff, 0.F) / (1 - kToeOff);
  const glm::vec3 travel(kTrack - kAnkle.x, kLift * (1 - Wave(swing)) / 2,
                         kLanding + kStride * (glm::smoothstep(0.F, 1.F, swing) - phase));
  const float pitch = FootPitch(phase);
  const glm::vec3 pivot = pitch > 0 ? kBall : kHeel;
  return travel + pivot + Turn(pitch, kX) * (kAnkle - pivot);
}

// Where the knee goes, bending forwards, for the leg to reach from `hip` to `ankle`.
glm::vec3 KneePosition(const glm::vec3& hip, const glm::vec3& ankle) {
  const float thigh = glm::distance(kHip, kKnee);
  const float shin = glm::distance(kKnee, kAnkle);
  const float reach = std::min(glm::distance(hip, ankle), thigh + shin);
  const float along = (reach * reach + thigh * thigh - shin * shin) / (2 * reach);
  const glm::vec3 down = glm::normalize(ankle - hip);
  const glm::vec3 forward = glm::normalize(glm::cross(down, kX));
  return hip + down * along + forward * std::sqrt(std::max(thigh * thigh - along * along, 0.F));
}

Pose Leg(const Side& side, float phase, const Transform& hips) {
  const glm::vec3 hip = kPelvis + hips.translation + hips.rotation * (side.Mirror(kHip) - kPelvis);
  const glm::vec3 ankle = side.Mirror(AnklePosition(phase));
  const glm::vec3 knee = KneePosition(hip, ankle);
  const auto aim = [&side](const glm::vec3& rest, const glm::vec3& wanted) {
    return glm::quat(glm::normalize(side.Mirror(rest)), glm::normalize(wanted));
  };
  const glm::quat thigh = aim(kKnee - kHip, knee - hip);
  const glm::quat shin = aim(kAnkle - kKnee, ankle - knee);
  const float pitch = FootPitch(phase);
  const float toe_bend = std::max(pitch, 0.F) * (1 - glm::smoothstep(kToeOff, 0.9F, phase));
  Pose foot = Turned(side.Joint("Foot"), glm::inverse(shin) * Turn(pitch, kX),
                     {Turned(side.Joint("Toes"), Turn(-toe_bend, kX))});
  return Turned(side.Joint("UpperLeg"), glm::inverse(hips.rotation) * thigh,
                {Turned(side.Joint("LowerLeg"), glm::inverse(thigh) * shin, {std::move(foot)})});
}

// An arm swings against the leg on its side, and each joint trails the one above it.
Pose Arm(const Side& side, float phase) {
  const glm::vec3 hinge = glm::normalize(glm::cross(kZ, side.Mirror(kWrist - kElbow)));
  const glm::quat shoulder = Turn(3 + 17 * Wave(phase - 0.02F), kX) * Turn(-27 * side.sign, kZ);
  return Turned(side.Joint("UpperArm"), shoulder,
                {Turned(side.Joint("LowerArm"), Turn(-22 + 12 * Wave(phase - 0.07F), hinge),
                        {Turned(side.Joint("Hand"), Turn(5 * Wave(phase - 0.14F), hinge))})});
}

// The hips lead with the stepping leg and sway over the standing one. The chest turns back, and the head stays level.
Pose Body(float left_phase, float right_phase) {
  const float twist = Wave(left_phase);
  const float sway = Wave(left_phase - 0.27F);
  const float dip = Wave(2 * (left_phase - 0.04F));
  const Transform hips{.translation = {0.016F * sway, -0.019F - 0.014F * dip, 0},
                       .rotation = Turn(-5 * twist, kY) * Turn(2.5F * sway, kZ)};
  const glm::quat spine = Turn(4 * twist, kY) * Turn(-2 * sway, kZ) * Turn(2, kX);
  const glm::quat chest = Turn(5 * twist, kY) * Turn(-sway, kZ) * Turn(1 + 0.6F * dip, kX);
  const glm::quat level = glm::slerp(Turn(0, kX), glm::inverse(hips.rotation * spine * chest), 0.45F);
  const auto& [left, right] = kSides;
  Pose upper_body = Turned(
      "Spine", spine,
      {Turned("Chest", chest,
              {Turned("Neck", level, {Turned("Head", level)}), Arm(left, left_phase), Arm(right, right_phase)})});
  return {.name = "Hips",
          .delta = hips,
          .children = {std::move(upper_body), Leg(left, left_phase, hips), Leg(right, right_phase, hips)}};
}

std::vector<Keyframe> WalkKeyframes() {
  const auto phase = [](int frame) { return static_cast<float>(frame % kFrames) / kFrames; };
  std::vector<Keyframe> keyframes;
  for (int frame = 0; frame <= kFrames; ++frame) {
    keyframes.push_back(
        {.time = FrameRate().Seconds(frame), .poses = {Body(phase(frame), phase(frame + kFrames / 2))}});
  }
  keyframes[0].markers = {{"Footstep", "left"}};
  keyframes[kFrames / 2].markers = {{"Footstep", "right"}};
  return keyframes;
}

}  // namespace

absl::StatusOr<Bundle> MakeWalk() {
  const Skeleton rig = MakeRig();
  const absl::StatusOr<MeshPtr> body = MakeBody(rig);
  if (!body.ok()) return body.status();
  absl::StatusOr<Bundle> walk = FromKeyframes(WalkKeyframes(), &rig);
  if (!walk.ok()) return walk;
  walk->mesh = *body;
  walk->clip->name = "Walk";
  walk->clip->settings.set_loop(true);
  walk->clip->settings.set_priority(v1::PRIORITY_MOVEMENT);
  return walk;
}

}  // namespace keyreel::mannequin
