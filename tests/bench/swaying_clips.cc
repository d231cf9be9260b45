#include "tests/bench/swaying_clips.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "core/codec/blob.h"
#include "tests/support/matchers.h"

namespace keyreel {

Bundle Sway(int joints, size_t keys, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> any(-1, 1);
  Bundle bundle{.clip = Clip{.length = FrameRate().Seconds(static_cast<int64_t>(keys) - 1)}};
  for (int joint = 0; joint < joints; ++joint) {
    const std::string name = absl::StrCat("Joint", joint);
    bundle.skeleton.joints.push_back({name, joint - 1, {.translation = {0, 0.1F, 0.01F}}});
    const glm::vec3 phase(any(random), any(random), any(random));
    Keys turns{.times = KeyTimes::Regular(keys, {})};
    for (size_t key = 0; key < keys; ++key) {
      const glm::vec3 noise(any(random), any(random), any(random));
      const glm::quat turn(0.4F * glm::sin(3.0F * phase + 0.1F * static_cast<float>(key)) + 0.002F * noise);
      turns.values.insert(turns.values.end(), {turn.x, turn.y, turn.z, turn.w});
    }
    bundle.clip->tracks[{name, v1::CHANNEL_ROTATION}] = Must(Track::Create(kRotationWidth, std::move(turns)));
  }
  return bundle;
}

size_t KeysFor(int joints, size_t bytes) {
  size_t keys = 100;
  for (int round = 0; round < 2; ++round) keys = keys * bytes / StoredBytes(Sway(joints, keys, 0));
  return keys;
}

size_t StoredBytes(const Bundle& bundle) {
  size_t bytes = 0;
  for (const auto& [target, track] : bundle.clip->tracks) bytes += EncodeBlob(track).size();
  return bytes;
}

Bundle SwayingClip(int joints, size_t bytes, unsigned seed) { return Sway(joints, KeysFor(joints, bytes), seed); }

}  // namespace keyreel
