// The cap on the work that a file may cause.
#include <cmath>

#include "core/formats/fbx/read/fit.h"
#include "core/formats/fbx/read/layers.h"
#include "tests/core/formats/fbx/read/scene.h"
#include "tests/support/matchers.h"

namespace keyreel::fbx_test {
namespace {

const char* const kT = "Lcl Translation";
const char* const kR = "Lcl Rotation";

// The tries that fitting makes before it refuses a steady turn by `degrees` in each of `spans` spans of a minute.
size_t TriesToRefuse(const glm::dvec3& degrees, int spans) {
  const std::string bytes = Scene().Binary();
  const auto records = Must(fbx_in::ParseBinary(bytes));
  Warnings warnings;
  fbx_in::Objects objects(*records, bytes.size(), warnings);
  constexpr int64_t kMinute = 60 * kSecond;
  std::vector<int64_t> ticks;
  for (int key = 0; key <= spans; ++key) ticks.push_back(key * kMinute);
  size_t tries = 0;
  const auto motion = [&](int64_t time) {
    ++tries;
    const glm::dvec3 angles = degrees * (static_cast<double>(time) / kMinute);
    const glm::dquat rotation = fbx_in::FromEuler(angles, fbx_in::kXyz);
    return fbx_in::Sample{{rotation.x, rotation.y, rotation.z, rotation.w}, angles};
  };
  // Sixteen layers make each key dear, so that the cap is at an eighth of a million.
  const fbx_in::Dependencies depends{.shape = fbx_in::Shape::kStraight, .contributions = 16};
  EXPECT_ERROR(fbx_in::Fit(kRotationWidth, motion, depends, ticks, 1e-6, {kSecond, {30, 1}, 0, ticks.back()}, objects),
               kInvalidArgument, "far more keys");
  return tries;
}

TEST(FbxLimits, BoundTheKeysThatASmallFileCauses) {
  Scene spin;
  spin.Animate(spin.Node("Wheel", 0), "Lcl Rotation", {{"X", {{0, 0}, {1e6, 1e12}}}});
  EXPECT_ERROR(ReadBytes(spin.Binary()), kInvalidArgument, "far more keys");
  Scene cycle;
  cycle.Take("Long", {Whole("LocalStop", 1000000 * kSecond)});
  cycle.Animate(cycle.Node("Box", 0), kT, {{"X", {{0, 0}, {0.001, 1}}}}, 0,
                {{"Post-Extrapolation", {}, {{"Type", {"R"}}}}});
  EXPECT_ERROR(ReadBytes(cycle.Binary()), kInvalidArgument, "far more keys");
}

TEST(FbxLimits, RefuseTurnsThatAreTooLargeBeforeFollowingThem) {
  EXPECT_LT(TriesToRefuse({1e12, 1e9, 0}, 1), 10);
  // No one of these is too large.
  EXPECT_LT(TriesToRefuse({1e6, 0, 0}, 100), 1000);
}

TEST(FbxLimits, CountTheTriesThatALongSpanTakesAndNotOnlyItsKeys) {
  // Its size alone needs only 25,000 keys, but each of those that it really needs takes several tries.
  EXPECT_LT(TriesToRefuse({1e6, 1e6, 1e6}, 1), 140000);
}

TEST(FbxLimits, LeaveRoomForAPropellerThatSpinsForMinutes) {
  Scene scene;
  const int64_t propeller = scene.Node("Propeller", 0);
  // Five minutes at 3,000 turns a minute.
  scene.Animate(propeller, kR, {{"Z", {{0, 0}, {300, 300 * 50 * 360}}}});
  const Document document = Must(ReadBytes(scene.Binary())).document;
  EXPECT_TRUE(IsTurnedAs(WorldAt(document, "Propeller", 299.005), Turn('Z', 90)));
}

TEST(FbxLimits, TakeNoStepForATurn) {
  Scene scene;
  scene.Animate(scene.Node("Dial", 0), kR, {{"Z", {{0, 0}, {1, 720, kStep}, {1000, 360.0 * (1 << 30)}}}});
  EXPECT_TRUE(IsTurnedAs(WorldAt(Read(scene), "Dial", 0.125), Turn('Z', 90)));
}

}  // namespace
}  // namespace keyreel::fbx_test
