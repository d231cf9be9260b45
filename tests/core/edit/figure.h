// A humanoid whose poses are known without the code under test.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "keyreel/playback/world.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {

using glm::dquat;
using glm::dvec3;

inline constexpr dvec3 kX(1, 0, 0);
inline constexpr dvec3 kY(0, 1, 0);
inline constexpr dvec3 kZ(0, 0, 1);
inline constexpr double kThigh = 0.45;
inline constexpr double kShin = 0.42;
inline constexpr double kAnkle = 0.09;

inline dquat By(double degrees, const dvec3& axis) {
  return glm::angleAxis(glm::radians(degrees), glm::normalize(axis));
}

// A pose in terms that suit any figure: turns from a T-pose that faces +Z, and how far the hips have moved.
struct Posture {
  std::map<std::string, dquat> turns;
  dvec3 travel{0.0};
};

using Motion = std::function<Posture(double)>;
using World = std::map<std::string, WorldTransform>;

struct Build {
  // For the joints' axes.
  unsigned seed = 1;
  // Degrees, at rest.
  double arms_down = 0;
  double elbows = 0;
  double facing = 0;
  double size = 1;
  // The scale of the node that it hangs from.
  double unit = 0.01;
  std::string prefix = "mixamorig:";
};

// A humanoid with Mixamo's names, posed by its own arithmetic.
class Figure {
 public:
  explicit Figure(const Build& build = {}) : build_(build) {
    Add("Armature", "", {});
    Add("Hips", "Armature", {0, kThigh + kShin + kAnkle + 0.06, 0});
    std::string parent = "Hips";
    for (const char* name : {"Spine", "Spine1", "Spine2", "Neck", "Head"})
      Add(name, std::exchange(parent, name), kY * 0.12);
    for (const std::string side : {"Left", "Right"}) {
      const double out = side == "Left" ? 1 : -1;
      Add(side + "Shoulder", "Spine2", {0.06 * out, 0.08, 0});
      Add(side + "Arm", side + "Shoulder", kX * 0.12 * out);
      Add(side + "ForeArm", side + "Arm", kX * 0.28 * out);
      Add(side + "Hand", side + "ForeArm", kX * 0.26 * out);
      for (const auto& [finger, z] : std::map<std::string, double>{{"Index", 0.03}, {"Middle", 0}, {"Pinky", -0.04}}) {
        parent = side + "Hand";
        for (int at = 1; at <= 4; ++at) {
          const std::string name = absl::StrCat(side, "Hand", finger, at);
          Add(name, std::exchange(parent, name), at == 1 ? dvec3(0.09 * out, 0, z) : kX * 0.03 * out);
        }
      }
      Add(side + "UpLeg", "Hips", {0.09 * out, -0.06, 0});
      Add(side + "Leg", side + "UpLeg", -kY * kThigh);
      Add(side + "Foot", side + "Leg", -kY * kShin);
      Add(side + "ToeBase", side + "Foot", {0, -kAnkle, 0.13});
      rest_.turns[side + "Arm"] = By(-out * build.arms_down, kZ);
      rest_.turns[side + "ForeArm"] = By(-out * build.elbows, kY);
    }
    const std::vector<Transform> rest = Locals(rest_);
    for (size_t joint = 0; joint < rest.size(); ++joint) skeleton.joints[joint].rest = rest[joint];
  }

  std::string Name(const std::string& name) const { return build_.prefix + name; }

  Clip Perform(const Motion& motion, int frames = 30) const {
    std::map<TrackTarget, std::vector<float>> values;
    for (int frame = 0; frame <= frames; ++frame) {
      const std::vector<Transform> pose = Locals(motion(frame / 30.0));
      for (size_t joint = 1; joint < pose.size(); ++joint) {
        const auto& [t, r, s] = pose[joint];
        const std::string& name = skeleton.joints[joint].name;
        for (const float it : {r.x, r.y, r.z, r.w}) values[{name, v1::CHANNEL_ROTATION}].push_back(it);
        for (const float it : {t.x, t.y, t.z}) values[{name, v1::CHANNEL_TRANSLATION}].push_back(it);
      }
    }
    Clip clip{.length = frames / 30.0};
    for (const auto& [target, numbers] : values) {
      clip.tracks[target] = Must(Track::Create(WidthOf(target.channel), {KeyTimes::Regular(frames + 1, {}), numbers}));
    }
    return clip;
  }

  // Each bone's turn from the T-pose and its place, in the world.
  World Bones(const Posture& posture) const {
    World bones = {{"Armature", {.rotation = By(build_.facing, kY)}}};
    for (size_t joint = 1; joint < names_.size(); ++joint) {
      const WorldTransform parent = bones.at(names_[skeleton.joints[joint].parent]);
      const dvec3 offset = offsets_[joint] + (joint == 1 ? posture.travel : dvec3(0));
      const auto turn = posture.turns.find(names_[joint]);
      bones[names_[joint]] = {parent.position + parent.rotation * offset * build_.size,
                              turn == posture.turns.end() ? parent.rotation : parent.rotation * turn->second};
    }
    return bones;
  }

  Skeleton skeleton;

 private:
  void Add(const std::string& name, const std::string& parent, const dvec3& offset) {
    const auto number = [&] { return static_cast<double>(dice_() % 2001) - 1000.5; };
    const auto above = std::find(names_.begin(), names_.end(), parent) - names_.begin();
    skeleton.joints.push_back({Name(name), parent.empty() ? Joint::kNoParent : static_cast<int>(above)});
    names_.push_back(name);
    offsets_.push_back(offset);
    axes_.push_back(glm::normalize(dquat{number(), number(), number(), number()}));
  }

  std::vector<Transform> Locals(const Posture& posture) const {
    const World bones = Bones(posture);
    const auto axes = [&](size_t joint) { return bones.at(names_[joint]).rotation * axes_[joint]; };
    std::vector<Transform> locals = {{.rotation = glm::quat(axes(0)), .scale = dvec3(build_.unit)}};
    for (size_t joint = 1; joint < names_.size(); ++joint) {
      const int parent = skeleton.joints[joint].parent;
      const dvec3 bone = bones.at(names_[joint]).position - bones.at(names_[parent]).position;
      const dquat back = glm::conjugate(axes(parent));
      locals.push_back({back * bone / build_.unit, glm::quat(back * axes(joint))});
    }
    return locals;
  }

  Build build_;
  std::mt19937 dice_{build_.seed};
  std::vector<std::string> names_;
  std::vector<dvec3> offsets_;
  std::vector<dquat> axes_;
  Posture rest_;
};

}  // namespace keyreel
