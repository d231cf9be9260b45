#include "tests/core/cook/random_clips.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <utility>

#include "tests/support/matchers.h"

namespace keyreel {
namespace {

class Maker {
 public:
  explicit Maker(const Recipe& recipe) : recipe_(recipe), random_(recipe.seed) {}

  Bundle Make() {
    Bundle bundle{.clip = Clip{.name = "Sway", .length = std::max(recipe_.keys - 1, 0) / 30.0}};
    for (int joint = 0; joint < recipe_.joints; ++joint) {
      const int parent = joint == 0 || random_() % 4 != 0 ? joint - 1 : static_cast<int>(random_() % joint);
      const auto mode = static_cast<v1::ScaleInheritance>(recipe_.scale ? random_() % 3 : 0);
      bundle.skeleton.joints.push_back({"J" + std::to_string(joint), parent, {Vector(0.2F), Rotation(3)}, mode});
    }
    if (recipe_.keys > 0) AddTracks(bundle.skeleton, *bundle.clip);
    Must(Validate(bundle));
    return bundle;
  }

 private:
  void AddTracks(const Skeleton& skeleton, Clip& clip) {
    for (const Joint& joint : skeleton.joints) {
      const bool top = joint.parent == Joint::kNoParent;
      if (!top && random_() % 8 == 0) continue;
      clip.tracks[{joint.name, v1::CHANNEL_ROTATION}] = Turns(joint.rest.rotation, top ? 4 : 1);
      if (top || recipe_.translation) {
        clip.tracks[{joint.name, v1::CHANNEL_TRANSLATION}] = Sways(3, 0.1F, top ? 3 : 0.1F);
      }
      if (recipe_.scale && random_() % 2 == 0) clip.tracks[{joint.name, v1::CHANNEL_SCALE}] = Sways(3, 1, 0.3F);
    }
    for (int curve = 0; curve < recipe_.curves; ++curve) {
      clip.curves["C" + std::to_string(curve)] = Sways(1, 0.5F, static_cast<float>(curve % 4 * curve % 50));
    }
    for (int layer = 0; layer < recipe_.layers; ++layer) {
      const std::string& joint = skeleton.joints[random_() % skeleton.joints.size()].name;
      KeyLayer& added = clip.layers.emplace_back(KeyLayer{.name = "L" + std::to_string(layer), .muted = layer == 1});
      added.tracks[{joint, v1::CHANNEL_ROTATION}] = Turns({1, 0, 0, 0}, 0.3F);
      added.tracks[{joint, v1::CHANNEL_TRANSLATION}] = Sways(3, 0, 0.05F);
    }
  }

  // The standard distributions differ between libraries.
  float Signed() { return static_cast<float>(random_() % 20001) / 10000 - 1; }
  glm::vec3 Vector(float most) { return glm::vec3{Signed(), Signed(), Signed()} * most; }
  glm::quat Rotation(float most) { return {Vector(most)}; }

  std::vector<float> Waves(int width, float middle, float reach) {
    std::vector<float> values(recipe_.keys * width);
    for (int part = 0; part < width; ++part) {
      const float pace = 0.2F * Signed();
      const float phase = 3 * Signed();
      for (int key = 0; key < recipe_.keys; ++key) {
        values[key * width + part] =
            middle + reach * (std::sin(phase + pace * static_cast<float>(key)) + 0.01F * Signed());
      }
    }
    return values;
  }

  TrackPtr Sways(int width, float middle, float reach) { return Finish(width, Waves(width, middle, reach)); }

  TrackPtr Turns(const glm::quat& rest, float radians) {
    const std::vector<float> angles = Waves(3, 0, radians);
    const bool hinge = random_() % 3 == 0;
    const glm::vec3 axis = glm::normalize(Vector(1) + glm::vec3(1e-3F));
    std::vector<float> values;
    for (size_t at = 0; at < angles.size(); at += 3) {
      const glm::quat turn = rest * (hinge ? glm::angleAxis(angles[at], axis)
                                           : glm::quat(glm::vec3(angles[at], angles[at + 1], angles[at + 2])));
      values.insert(values.end(), {turn.x, turn.y, turn.z, turn.w});
    }
    return Finish(4, std::move(values));
  }

  TrackPtr Finish(int width, std::vector<float> values) {
    Keys keys{.values = std::move(values)};
    std::vector<double> times;
    for (int key = 0; key < recipe_.keys; ++key) {
      times.push_back((key + (recipe_.uneven ? 0.4 * Signed() : 0)) / 30.0);
      keys.easings.push_back(recipe_.easings[random_() % recipe_.easings.size()]);
    }
    keys.times = KeyTimes::Listed(std::move(times));
    if (std::ranges::count(keys.easings, v1::EASING_CUBIC) > 0) {
      keys.in_tangents = keys.out_tangents = Waves(width, 0, 1);
    }
    return Must(Track::Create(width, std::move(keys)));
  }

  const Recipe& recipe_;
  std::mt19937 random_;
};

}  // namespace

Bundle RandomClip(const Recipe& recipe) { return Maker(recipe).Make(); }

}  // namespace keyreel
