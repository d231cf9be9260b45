#include <cmath>

#include "absl/strings/escaping.h"
#include "core/formats/table.h"
#include "keyreel/playback/sampler.h"
#include "tests/core/formats/roblox/models.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace keyreel::models {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

enum Mode : char { kConstant, kLinear, kCubic };

struct Key {
  double time;
  float value;
  Mode mode = kLinear;
  float left = 0;
  float right = 0;
};

template <typename T>
std::string Bytes(std::initializer_list<T> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(T)};
}

std::string Curve(const std::string& kind, const std::string& name, const std::string& values,
                  const std::vector<double>& times) {
  const auto count = static_cast<int32_t>(times.size());
  std::string blob = Bytes({2, count}) + values + Bytes({1, count});
  for (const double time : times) blob += Bytes({static_cast<int32_t>(std::lround(time * 2400))});
  return Item(kind, name, Field("BinaryString", "ValuesAndTimes", absl::Base64Escape(blob)));
}

std::string Floats(const std::string& name, const std::vector<Key>& keys) {
  std::string values;
  std::vector<double> times;
  for (const Key& key : keys) {
    values += std::string{key.mode, 3} + Bytes({key.value, key.left, key.right});
    times.push_back(key.time);
  }
  return Curve("FloatCurve", name, values, times);
}

std::string Euler(const std::string& axes, int order = 0) {
  return Item("EulerRotationCurve", "Rotation", Field("token", "RotationOrder", absl::StrCat(order)), axes);
}

// R15's LowerTorso rests a stud below the origin, with the world's axes.
std::string Animation(const std::string& lower_torso, const std::string& more = "") {
  const std::string root = Item("Folder", "HumanoidRootPart", "", Item("Folder", "LowerTorso", "", lower_torso));
  return File(Item("CurveAnimation", "Curves", "", root + more));
}

// Turns a point about one axis, by the schoolbook formula.
glm::dvec3 Turned(glm::dvec3 point, char axis, double radians) {
  double& a = point[(axis - 'X' + 1) % 3];
  double& b = point[(axis - 'X' + 2) % 3];
  std::tie(a, b) =
      std::pair(a * std::cos(radians) - b * std::sin(radians), a * std::sin(radians) + b * std::cos(radians));
  return point;
}

// Ten metres from the joint.
constexpr glm::dvec3 kFarPoint(6, 4.8, 6.4);

glm::dvec3 FarPoint(const Document& document, double time) {
  return WorldOf(document, "LowerTorso", time).rotation * kFarPoint;
}

TEST(RobloxCurves, MergesAxesWithTheirOwnTimesAndModesExactly) {
  // X is t^3, Y rises steadily from 0.5 s to 1.5 s, and Z jumps at 1 s.
  const std::string axes = Floats("X", {{0, 0, kCubic}, {2, 8, kCubic, 12}}) + Floats("Y", {{0.5, 1}, {1.5, 3}}) +
                           Floats("Z", {{0, 4, kConstant}, {1, -4}});
  const Document document = Must(Read(Animation(Item("Vector3Curve", "Position", "", axes))));
  EXPECT_EQ(document.clips[0].length, 2);
  EXPECT_LE(document.clips[0].tracks.begin()->second->size(), 6);
  for (const double t : {0.0, 0.3, 0.5, 0.77, 0.9999, 1.0, 1.2, 1.9, 2.0}) {
    const glm::dvec3 wanted(t * t * t, std::clamp(2 * t, 1.0, 3.0) - 1, t < 1 ? 4 : -4);
    EXPECT_LT(StudsFrom(document, "LowerTorso", t, wanted), 1e-5) << t;
  }
}

TEST(RobloxCurves, FollowsEulerAnglesInEveryOrderBetweenKeysAndBeyondAWholeTurn) {
  // X is 7t, Y is 2t^2, and Z jumps at 0.5 s.
  const std::string axes = Floats("X", {{0, 0}, {1, 7}}) + Floats("Y", {{0, 0, kCubic}, {1, 2, kCubic, 4}}) +
                           Floats("Z", {{0, 0.5, kConstant}, {0.5, -1}});
  int number = 0;
  for (const std::string order : {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"}) {
    const Document document = Must(Read(Animation(Euler(axes, number++))));
    for (int step = 0; step <= 301; ++step) {
      const double t = step / 301.0;
      const glm::dvec3 angles(7 * t, 2 * t * t, t < 0.5 ? 0.5 : -1);
      glm::dvec3 wanted = kFarPoint;
      for (const int at : {2, 1, 0}) wanted = Turned(wanted, order[at], angles[order[at] - 'X']);
      ASSERT_LT(glm::distance(FarPoint(document, t), wanted), 1e-4) << order << " at " << t;
    }
  }
}

TEST(RobloxCurves, AddsNoKeysToASteadyTurnAboutOneAxis) {
  const Document document = Must(Read(Animation(Euler(Floats("Y", {{0, 0}, {1, 2}})))));
  EXPECT_EQ(document.clips[0].tracks.begin()->second->size(), 2);
  EXPECT_LT(glm::distance(FarPoint(document, 0.3), Turned(kFarPoint, 'Y', 0.6)), 1e-5);
}

TEST(RobloxCurves, ReadsARotationCurveInEachMode) {
  const auto key = [](Mode mode, float radians, float sign) {
    return static_cast<char>(12 + mode) +
           Bytes<float>({0, 0, sign * std::sin(radians / 2), sign * std::cos(radians / 2), 0, 0});
  };
  const std::string values = key(kConstant, 0, 1) + key(kLinear, 1, 1) + key(kCubic, 2, -1) + key(kLinear, 4, 1);
  const Document document = Must(Read(Animation(Curve("RotationCurve", "Rotation", values, {0, 1, 2, 3}))));
  // A cubic span with flat ends has come 3t^2 - 2t^3 of the way.
  for (const auto& [time, radians] : {std::pair(0.9, 0.0), {1.25, 1.25}, {2.2, 2.208}, {2.9, 3.944}, {3.0, 4.0}}) {
    EXPECT_LT(glm::distance(FarPoint(document, time), Turned(kFarPoint, 'Z', radians)), 1e-4) << time;
  }
}

TEST(RobloxCurves, AppliesCurvesInTheFrameOfAJointThatAPartialTreeNames) {
  // R6's right shoulder has its X along the world's -Z.
  const std::string arm = Item("Folder", "Right Arm", "", Item("Vector3Curve", "Position", "", Floats("X", {{1, 2}})));
  EXPECT_LT(StudsFrom(Must(Read(File(Item("CurveAnimation", "Arm", "", arm)))), "Right Arm", 0, {1, 0.5, -2}), 1e-5);
}

TEST(RobloxCurves, ReadsFaceControlsAndMarkers) {
  const std::string more = Item("Folder", "FaceControls", "", Floats("JawDrop", {{0, 0}, {1, 0.5}})) +
                           Curve("MarkerCurve", "Step", std::string("left\0right\0", 11), {0.25, 3}) +
                           Curve("MarkerCurve", "NamedKeyframeEvent", std::string("Land\0", 5), {0.5});
  const Clip clip = Must(Read(Animation("", more))).clips.at(0);
  EXPECT_THAT(clip.events,
              ElementsAre(Event{"Step", 0.25, "left"}, Event{"Land", 0.5, "", true}, Event{"Step", 3, "right"}));
  EXPECT_THAT(clip.curves.at("JawDrop")->keys().values, ElementsAre(0, 0.5));
  EXPECT_EQ(clip.length, 3);
}

TEST(RobloxCurves, RefusesADamagedCurveOrOneThatSpinsWithoutEnd) {
  EXPECT_ERROR(Read(Animation(Euler(Curve("FloatCurve", "X", "short", {0})))), kInvalidArgument,
               "of \"LowerTorso\": FloatCurve \"X\": its ValuesAndTimes is damaged");
  EXPECT_ERROR(Read(Animation(Euler(Floats("X", {{0, NAN}})))), kInvalidArgument, "not finite");
  EXPECT_ERROR(Read(Animation(Euler(Floats("X", {{0, 0}, {1000, 1e30F}})))), kInvalidArgument, "too many keys");
}

TEST(RobloxCurves, LeaveAsABakedKeyframeSequence) {
  const std::string axes = Floats("X", {{0, 0, kCubic}, {2, 8, kCubic, 12}});
  Warnings warnings;
  const std::string written =
      Write(WriteRbxm, Must(Read(Animation(Item("Vector3Curve", "Position", "", axes)))), &warnings);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("baked at 60")));
  EXPECT_LT(StudsFrom(Must(Read(written)), "LowerTorso", 1.5, {3.375, -1, 0}), 1e-5);
}

TEST(RobloxCorpus, SwingsAnArmAlongStudiosCubicCurve) {
  if (CorpusDirectory().empty()) GTEST_SKIP() << "no corpus";
  Warnings warnings;
  const Document document =
      Must(ReadDocument(CorpusDirectory() / "roblox/roavatar_armSwingCurveAnim.rbxm", {}, warnings));
  // Half-way from a flat 0 to a quarter turn that arrives 0.6 s later at 9.94632 radians a second.
  const double radians = 1.5707966 / 2 - 0.6 * 9.94632 / 8;
  EXPECT_LT(StudsFrom(document, "RightLowerArm", 0.3, glm::dvec3(1.5, 0.763, 0) + Turned({0, -0.728, 0}, 'X', radians)),
            1e-4);
  EXPECT_LT(StudsFrom(document, "RightLowerArm", 0.6, {1.5, 0.763, -0.728}), 1e-4);
}

}  // namespace
}  // namespace keyreel::models
