#include "examples/mannequin/rig.h"

namespace keyreel::mannequin {

Skeleton MakeRig() {
  Skeleton rig;
  const auto add = [&rig](const std::string& name, int parent, const glm::vec3& position) {
    rig.joints.push_back({name, parent, {.translation = position - RestPosition(rig, parent)}});
    return static_cast<int>(rig.joints.size()) - 1;
  };
  const int hips = add("Hips", add("Root", Joint::kNoParent, {0, 0, 0}), kPelvis);
  const int chest = add("Chest", add("Spine", hips, {0, 1.07F, -0.01F}), {0, 1.22F, -0.01F});
  add("Head", add("Neck", chest, {0, 1.47F, -0.02F}), {0, 1.57F, -0.005F});
  rig.sockets.push_back({"Hat", "Head", {.translation = {0, 0.18F, 0}}});
  for (const Side& side : kSides) {
    const int upper_arm = add(side.Joint("UpperArm"), chest, side.Mirror(kShoulder));
    add(side.Joint("Hand"), add(side.Joint("LowerArm"), upper_arm, side.Mirror(kElbow)), side.Mirror(kWrist));
    rig.sockets.push_back({side.Joint("Grip"), side.Joint("Hand"), {.translation = side.Mirror({0.02F, -0.08F, 0})}});
    const int upper_leg = add(side.Joint("UpperLeg"), hips, side.Mirror(kHip));
    const int lower_leg = add(side.Joint("LowerLeg"), upper_leg, side.Mirror(kKnee));
    add(side.Joint("Toes"), add(side.Joint("Foot"), lower_leg, side.Mirror(kAnkle)), side.Mirror(kBall));
  }
  return rig;
}

glm::vec3 RestPosition(const Skeleton& rig, int joint) {
  glm::vec3 position(0);
  for (; joint != Joint::kNoParent; joint = rig.joints[joint].parent) position += rig.joints[joint].rest.translation;
  return position;
}

}  // namespace keyreel::mannequin
