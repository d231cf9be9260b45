// What the tests of players share.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "keyreel/playback/player.h"
#include "tests/support/composing.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {

// The joints of ArmSkeleton.
inline constexpr int kRoot = 0;
inline constexpr int kArm = 1;
inline constexpr int kHand = 2;

inline constexpr glm::vec3 kX{1, 0, 0};
inline constexpr glm::vec3 kY{0, 1, 0};
inline constexpr glm::vec3 kZ{0, 0, 1};

inline glm::quat About(const glm::vec3& axis, float degrees) { return glm::angleAxis(glm::radians(degrees), axis); }

inline Player Playing(const Bundle& bundle, const Player::Options& options = {}) {
  Must(Validate(bundle));
  return Must(Player::Create(bundle, options));
}

// What a Ramp sets.
inline float Reach(const Frame& frame) { return frame.pose.Get(kHand).translation.x; }
inline float Reach(Player& player) { return Reach(player.Evaluate()); }

// Keys at 0 and 1 s, or only at 0.
inline void Move(Bundle& bundle, const std::string& joint, const std::vector<glm::vec3>& keys,
                 v1::Channel channel = v1::CHANNEL_TRANSLATION) {
  std::vector<float> values;
  for (const glm::vec3& key : keys) values.insert(values.end(), {key.x, key.y, key.z});
  bundle.clip->tracks[{joint, channel}] =
      MakeTrack(kVectorWidth, keys.size() == 1 ? std::vector{0.0} : std::vector{0.0, 1.0}, values);
}

inline void Rotate(Bundle& bundle, const std::string& joint, const std::vector<glm::quat>& keys) {
  std::vector<float> values;
  for (const glm::quat& key : keys) values.insert(values.end(), {key.x, key.y, key.z, key.w});
  bundle.clip->tracks[{joint, v1::CHANNEL_ROTATION}] =
      MakeTrack(kRotationWidth, keys.size() == 1 ? std::vector{0.0} : std::vector{0.0, 1.0}, values);
}

// One second with no tracks.
inline Bundle Blank() { return {.skeleton = ArmSkeleton(), .clip = Clip{.length = 1, .frame_rate = {10, 1}}}; }

// Root motion of `metres` along Z in one second.
inline Bundle Walker(float metres, float reach = 0) {
  Bundle bundle = Ramp(reach, reach);
  Move(bundle, "Root", {{0, 0, 0}, {0, 0, metres}});
  return With(bundle, "enable_root_motion: true");
}

// Such as "step +swing -swing".
inline std::string Fired(const Step& step) {
  return absl::StrJoin(step.events, " ", [](std::string* out, const FiredEvent& it) {
    absl::StrAppend(out, it.kind == FiredEvent::kBegin ? "+" : it.kind == FiredEvent::kEnd ? "-" : "", it.event->name);
  });
}

struct Played {
  std::string events;
  RootMotion motion;
};

inline Played PlayFor(Player& player, double seconds, int steps) {
  Played run;
  for (int done = 0; done < steps; ++done) {
    const Step& step = player.Advance(seconds / steps);
    absl::StrAppend(&run.events, run.events.empty() || step.events.empty() ? "" : " ", Fired(step));
    run.motion = Then(run.motion, step.root_motion);
  }
  return run;
}

}  // namespace keyreel

#define EXPECT_AT(actual, ...)                                                \
  EXPECT_LT(glm::distance(glm::dvec3(actual), glm::dvec3(__VA_ARGS__)), 1e-5) \
      << (actual).x << " " << (actual).y << " " << (actual).z
#define EXPECT_TURN(actual, expected)                                         \
  EXPECT_LT(std::min(glm::length(glm::dquat(actual) - glm::dquat(expected)),  \
                     glm::length(glm::dquat(actual) + glm::dquat(expected))), \
            1e-5)
