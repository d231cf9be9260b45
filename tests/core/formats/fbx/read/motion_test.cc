// Where joints are, and how they move between keys.
#include <cmath>

#include "tests/core/formats/fbx/read/scene.h"
#include "tests/support/matchers.h"

namespace keyreel::fbx_test {
namespace {

using testing::ElementsAre;

const char* const kT = "Lcl Translation";
const char* const kR = "Lcl Rotation";
const char* const kS = "Lcl Scaling";

// Times from 0 to `length` that fall on no frame.
std::vector<double> Moments(double length, int count = 97) {
  std::vector<double> moments(count);
  for (int moment = 0; moment < count; ++moment) moments[moment] = length * (moment + 0.41) / count;
  return moments;
}

const Track& TrackOf(const Document& document, const std::string& joint, v1::Channel channel) {
  return *document.clips.at(0).tracks.at({joint, channel});
}

// A node named Box whose X, in centimetres, follows `keys` through a take from 0 to `length`.
Document Slide(const std::vector<Key>& keys, const std::vector<Entry>& extras = {}, int length = 0) {
  Scene scene;
  scene.Take("Slide", {Whole("LocalStop", length * kSecond)});
  scene.Animate(scene.Node("Box", 0), kT, {{"X", keys}}, 0, extras);
  return Read(scene);
}

double X(const Document& document, double seconds) { return 100 * WorldAt(document, "Box", seconds).position.x; }

TEST(FbxRotations, FollowEachOrderBetweenKeys) {
  int64_t number = 0;
  for (const std::string order : {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"}) {
    Scene scene;
    const int64_t arm = scene.Node("Arm", 0, {Whole("RotationActive", 1), Whole("RotationOrder", number++)});
    scene.Node("Hand", arm, {Vector(kT, 50, 20, 10)});
    scene.Animate(arm, kR, {{"X", {{0, 0}, {1, 70}}}, {"Y", {{0, 0}, {1, -140}}}, {"Z", {{0, 0}, {1, 35}}}});
    const Document document = Read(scene);
    for (const double t : Moments(1, 23)) {
      glm::dmat4 wanted(1.0);
      for (const char axis : order) wanted = Turn(axis, t * glm::dvec3(70, -140, 35)[axis - 'X']) * wanted;
      EXPECT_TRUE(IsTurnedAs(WorldAt(document, "Arm", t), wanted)) << order;
      EXPECT_TRUE(IsAt(WorldAt(document, "Hand", t), (wanted * Move(50, 20, 10))[3])) << order;
    }
  }
}

Scene PivotedScene() {
  Scene scene;
  const int64_t lid =
      scene.Node("Lid", 0,
                 {Whole("RotationActive", 1), Vector(kT, 1, 2, 3), Vector("RotationOffset", 4, 0, 5),
                  Vector("RotationPivot", 30, 7, 0), Vector("PreRotation", 10, 20, 30),
                  Vector("PostRotation", 40, 0, 15), Vector("ScalingOffset", 0, 6, 1), Vector("ScalingPivot", 8, 9, 2)},
                 "Null");
  scene.Node("Knob", lid, {Vector(kT, 10, 0, 0)}, "Null");
  scene.Animate(lid, kR, {{"Y", {{0, 0}, {1, 160}}}});
  scene.Animate(lid, kS, {{"X", {{0, 1}, {1, 3}}}}, 1);
  return scene;
}

TEST(FbxPivots, AreFoldedIntoTheRealJoints) {
  const Document document = Read(PivotedScene());
  ASSERT_EQ(document.skeleton.joints.size(), 2);
  for (const double t : Moments(1)) {
    const glm::dmat4 wanted = Move(1, 2, 3) * Move(4, 0, 5) * Move(30, 7, 0) * Turn('Z', 30) * Turn('Y', 20) *
                              Turn('X', 10) * Turn('Y', 160 * t) * glm::inverse(Turn('Z', 15) * Turn('X', 40)) *
                              Move(-30, -7, 0) * Move(0, 6, 1) * Move(8, 9, 2) * Scale(1 + 2 * t, 1, 1) *
                              Move(-8, -9, -2);
    EXPECT_TRUE(IsAt(WorldAt(document, "Lid", t), wanted[3]));
    EXPECT_TRUE(IsTurnedAs(WorldAt(document, "Lid", t), wanted));
    EXPECT_TRUE(IsAt(WorldAt(document, "Knob", t), (wanted * Move(10, 0, 0))[3]));
  }
}

TEST(FbxPivots, AreIgnoredWhenLocalTransformsArePreserved) {
  v1::ImportOptions options;
  options.set_preserve_local_transform(true);
  EXPECT_TRUE(IsAt(WorldAt(Read(PivotedScene(), options), "Lid", 0.5), {1, 2, 3}));
}

TEST(FbxRotations, HaveNoOrderOrPreRotationUnlessActive) {
  Scene scene;
  scene.node_defaults = {Whole("RotationActive", 0)};
  scene.Node("Arm", 0, {Whole("RotationOrder", 5), Vector("PreRotation", 0, 0, 90), Vector(kR, 30, 40, 0)});
  EXPECT_TRUE(IsTurnedAs(WorldAt(Read(scene), "Arm", 0), Turn('Y', 40) * Turn('X', 30)));
}

TEST(FbxRotations, MakeEveryTurnOfALongSpin) {
  for (const double degrees : {270.0, 360.0, 2160.0, -8640.0}) {
    Scene scene;
    scene.Animate(scene.Node("Wheel", 0), kR, {{"Z", {{0, 0}, {1, degrees}}}});
    const Document document = Read(scene);
    for (const double t : Moments(1)) EXPECT_TRUE(IsTurnedAs(WorldAt(document, "Wheel", t), Turn('Z', degrees * t)));
  }
}

TEST(FbxRotations, StepOnOneAxisWhileTurningOnAnother) {
  Scene scene;
  scene.Animate(scene.Node("Arm", 0), kR, {{"X", {{0, 0, kStep}, {0.5, 90, kStep}}}, {"Z", {{0, 0}, {1, 60}}}});
  const Document document = Read(scene);
  for (const double t : {0.1, 0.49999, 0.5, 0.50001, 0.9}) {
    EXPECT_TRUE(IsTurnedAs(WorldAt(document, "Arm", t), Turn('Z', 60 * t) * Turn('X', t < 0.5 ? 0 : 90))) << t;
  }
}

TEST(FbxRotations, KeepOneKeyAFrameWhenBakedAndHoldALongChainInPlace) {
  constexpr int kJoints = 12;
  const auto angle = [](int frame, int axis) { return static_cast<float>(9 * std::sin(0.3 * frame + axis)); };
  std::map<std::string, std::vector<Key>> curves;
  for (int frame = 0; frame <= 30; ++frame) {
    for (int axis = 0; axis < 3; ++axis)
      curves[std::string(1, "XYZ"[axis])].push_back({frame / 30.0, angle(frame, axis)});
  }
  Scene scene;
  int64_t parent = 0;
  for (int joint = 0; joint < kJoints; ++joint) {
    parent = scene.Node(std::to_string(joint), parent, {Vector(kT, 0, 40, 0), Vector("PreRotation", 5, 0, 0)});
    scene.Animate(parent, kR, curves);
  }
  const Document document = Read(scene);
  EXPECT_EQ(TrackOf(document, "0", v1::CHANNEL_ROTATION).size(), 31);
  EXPECT_TRUE(TrackOf(document, "0", v1::CHANNEL_ROTATION).times().regular());
  for (const double t : Moments(1)) {
    const int frame = static_cast<int>(30 * t);
    const auto at = [&](int axis) { return std::lerp(angle(frame, axis), angle(frame + 1, axis), 30 * t - frame); };
    glm::dmat4 wanted(1.0);
    for (int joint = 0; joint < kJoints; ++joint) {
      wanted *= Move(0, 40, 0) * Turn('X', 5) * Turn('Z', at(2)) * Turn('Y', at(1)) * Turn('X', at(0));
    }
    EXPECT_TRUE(IsAt(WorldAt(document, std::to_string(kJoints - 1), t), wanted[3]));
  }
}

TEST(FbxRotations, AllowForALongLeverUnderAScaledParent) {
  Scene scene;
  const int64_t crane = scene.Node("Crane", scene.Node("Base", 0, {Vector(kS, 100, 100, 100)}));
  scene.Node("Hook", crane, {Vector(kT, 30, 0, 0)});
  scene.Animate(crane, kR, {{"Y", {{0, 0, kUser}, {2, 80, kUser}}}, {"Z", {{0, 0}, {2, 50}}}});
  const Document document = Read(scene);
  for (const double t : Moments(1)) {
    const glm::dmat4 wanted = Turn('Z', 50 * t) * Turn('Y', 80 * t * t * (3 - 2 * t)) * Move(3000, 0, 0);
    EXPECT_TRUE(IsAt(WorldAt(document, "Hook", 2 * t), wanted[3]));
  }
}

TEST(FbxKeys, StayAsAuthoredWhereATrackHasTheirForm) {
  const Document document =
      Slide({{0, 0, kStep}, {1, 100, kLinear}, {2, 300, kUser, 50, -200}, {4, 100, kStepNext}, {5, 0}});
  const Keys& keys = TrackOf(document, "Box", v1::CHANNEL_TRANSLATION).keys();
  ASSERT_EQ(keys.times.size(), 5);
  EXPECT_THAT(absl::MakeSpan(keys.easings).first(3), ElementsAre(v1::EASING_STEP, v1::EASING_LINEAR, v1::EASING_CUBIC));
  EXPECT_FLOAT_EQ(keys.out_tangents[2 * 3], 0.5F);
  EXPECT_FLOAT_EQ(keys.in_tangents[3 * 3], -2);
  EXPECT_NEAR(X(document, 0.999), 0, 1e-4);
  EXPECT_NEAR(X(document, 1.5), 200, 1e-4);
  // Half-way, a Hermite curve is off the line by an eighth of its length times the difference of its slopes.
  EXPECT_NEAR(X(document, 3), 200 + 2 * 250 / 8.0, 1e-4);
  EXPECT_NEAR(X(document, 4), 100, 1e-4);
  EXPECT_NEAR(X(document, 4.001), 0, 1e-4);
}

TEST(FbxKeys, WithWeightedTangentsFollowTheirBezierCurve) {
  for (const auto& [out, in] : {std::pair(8000U, 500U), {9500U, 9500U}, {100U, 100U}}) {
    const Document document = Slide({{0, 0, kWeighted, 300, -40, out, in}, {2, 100, kUser}});
    const glm::dvec2 first = 2e-4 * out * glm::dvec2(1, 300);
    const glm::dvec2 last(2, 100);
    const glm::dvec2 second = last - 2e-4 * in * glm::dvec2(1, -40);
    for (const double u : Moments(1, 499)) {
      const glm::dvec2 point = 3 * u * (1 - u) * ((1 - u) * first + u * second) + u * u * u * last;
      EXPECT_NEAR(X(document, point.x), point.y, 0.01) << out;
    }
  }
}

TEST(FbxKeys, WithAutomaticTangentsTakeTheirSlopesFromTheirNeighbours) {
  const auto slope = [](int flags, double last, float tension = 0) {
    const Document document = Slide({{0, 0, flags}, {1, 100, flags, tension}, {3, last, flags}});
    return 100 * TrackOf(document, "Box", v1::CHANNEL_TRANSLATION).keys().out_tangents.at(3);
  };
  EXPECT_NEAR(slope(kAuto, 200), (100 + 50) / 2.0, 1e-3);
  EXPECT_NEAR(slope(kAutoClamped, 200), 200 / 3.0, 1e-3);
  // A clamped tangent is flat at a peak, and never carries the curve past the next key.
  EXPECT_NEAR(slope(kAutoClamped, 50), 0, 1e-3);
  EXPECT_NEAR(slope(kAutoClamped, 110), 3 * 5, 1e-3);
  EXPECT_NEAR(slope(kTcb, 200, 0.5F), 0.5 * (100 + 50) / 2, 1e-3);
}

TEST(FbxKeys, GoOnPastTheirEndsAsTheirCurveSays) {
  const auto at = [](const std::string& type, double seconds, int64_t repeats = -1) {
    const std::vector<Entry> how = {{"Type", {int64_t{type[0]}}}, {"Repetition", {repeats}}};
    return X(Slide({{2, 0}, {3, 10}}, {{"Pre-Extrapolation", {}, how}, {"Post-Extrapolation", {}, how}}, 6), seconds);
  };
  for (const auto& [type, before, after] :
       {std::tuple("C", 0.0, 10.0), {"K", -7.5, 32.5}, {"R", 2.5, 2.5}, {"M", 7.5, 7.5}, {"A", -7.5, 32.5}}) {
    EXPECT_NEAR(at(type, 1.25), before, 0.01) << type;
    EXPECT_NEAR(at(type, 5.25), after, 0.01) << type;
  }
  EXPECT_NEAR(at("A", 5.25, 1), 20, 0.01);
}

// Autodesk's SDK says that the tangent into a key counts only if the key before it is cubic.
TEST(FbxKeys, KeepTheSlopeOfALastLineOrStepWhateverTheLastKeysTangent) {
  const std::vector<Entry> keep = {{"Post-Extrapolation", {}, {{"Type", {"K"}}}}};
  for (const int last : {kAuto, kAutoClamped, kTcb}) {
    EXPECT_NEAR(X(Slide({{0, 0, kLinear}, {1, 10, last, 0.5F}}, keep, 3), 3), 30, 0.01) << last;
    EXPECT_NEAR(X(Slide({{0, 0, kStep}, {1, 10, last, 0.5F}}, keep, 3), 3), 10, 0.01) << last;
  }
  EXPECT_NEAR(X(Slide({{0, 0, kUser}, {1, 10, kAutoClamped}}, keep, 3), 3), 10, 0.01);
}

TEST(FbxScale, IsInheritedInEachOfTheThreeWays) {
  // The parent is twice as wide, and the child is turned so that its X points up.
  for (const auto& [type, tip] : {std::pair(0, glm::dvec3(10, 20, 0)), {1, {0, 10, 0}}, {2, {10, 10, 0}}}) {
    Scene scene;
    const int64_t parent = scene.Node("Parent", 0);
    const int64_t child =
        scene.Node("Child", parent, {Whole("InheritType", type), Vector(kT, 10, 0, 0), Vector(kR, 0, 0, 90)});
    scene.Node("Tip", child, {Vector(kT, 10, 10, 0)});
    scene.Animate(parent, kS, {{"X", {{0, 1}, {1, 2}}}}, 1);
    const Document document = Read(scene);
    EXPECT_TRUE(IsAt(WorldAt(document, "Child", 1), {20, 0, 0})) << type;
    EXPECT_TRUE(IsAt(WorldAt(document, "Tip", 1), tip)) << type;
  }
}

Scene Layered(std::vector<Entry> properties) {
  Scene scene;
  const int64_t box = scene.Node("Box", 0);
  scene.Animate(box, kT, {{"X", {{0, 0}, {1, 100}}}});
  scene.Animate(box, kR, {{"X", {{0, 90}}}});
  scene.Animate(box, kS, {{"X", {{0, 4}}}}, 1);
  const int64_t layer = scene.Layer(std::move(properties));
  scene.Animate(box, kT, {{"X", {{0, 20}}}});
  scene.Animate(box, kR, {{"Z", {{0, 0}, {1, 80}}}});
  scene.Animate(box, kS, {{"X", {{0, 9}}}}, 1);
  scene.Animate(layer, "Weight", {{"Weight", {{0, 0}, {1, 50}}}});
  return scene;
}

TEST(FbxLayers, AreAddedByTheirAnimatedWeight) {
  const Document composed = Read(Layered({}));
  EXPECT_NEAR(X(composed, 0.5), 50 + 20 * 0.25, 0.01);
  EXPECT_TRUE(IsTurnedAs(WorldAt(composed, "Box", 0.5), Turn('X', 90) * Turn('Z', 10)));
  EXPECT_NEAR(WorldAt(composed, "Box", 1).own_scale.x, 4 * 3, 1e-4);
  const Document summed = Read(Layered({Whole("RotationAccumulationMode", 1), Whole("ScaleAccumulationMode", 1)}));
  EXPECT_TRUE(IsTurnedAs(WorldAt(summed, "Box", 0.5), Turn('Z', 10) * Turn('X', 90)));
  EXPECT_NEAR(WorldAt(summed, "Box", 1).own_scale.x, 4 + 4.5, 1e-4);
}

TEST(FbxLayers, OverrideThoseBelowUnlessMuted) {
  EXPECT_NEAR(X(Read(Layered({Whole("BlendMode", 1)})), 1), 20, 0.01);
  EXPECT_NEAR(X(Read(Layered({Whole("BlendMode", 2)})), 1), 60, 0.01);
  Warnings warnings;
  EXPECT_NEAR(X(Read(Layered({Whole("Mute", 1)}), {}, &warnings), 1), 100, 0.01);
  EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("muted")));
}

Scene InchesWithZUp(int64_t front_sign) {
  Scene scene;
  scene.settings = {Whole("UpAxis", 2), Whole("FrontAxis", 1), Whole("FrontAxisSign", front_sign),
                    P("UnitScaleFactor", "double", {2.54})};
  const int64_t hips = scene.Node("Hips", 0);
  scene.Node("Head", hips, {Vector(kT, 10, 0, 20)});
  scene.Animate(hips, kT, {{"Z", {{0, 0}, {1, 40}}}});
  scene.Animate(hips, kR, {{"Z", {{0, 0}, {1, 90}}}});
  return scene;
}

TEST(FbxSpace, BecomesMetresWithYUpAndNoScaleOnTheRoot) {
  const Document document = Read(InchesWithZUp(-1));
  EXPECT_TRUE(IsAt(WorldAt(document, "Head", 1), {0, 60 * 2.54, -25.4}));
  EXPECT_TRUE(IsTurnedAs(WorldAt(document, "Head", 1), Turn('X', -90) * Turn('Z', 90)));
  EXPECT_EQ(WorldAt(document, "Hips", 1).own_scale, glm::dvec3(1));
}

TEST(FbxSpace, IsMirroredIfLeftHanded) {
  EXPECT_TRUE(IsAt(WorldAt(Read(InchesWithZUp(1)), "Head", 1), {0, 60 * 2.54, 25.4}));
}

TEST(FbxSpace, KeepsItsAxesOrItsUnitOnRequest) {
  v1::ImportOptions axes;
  axes.set_convert_scene(false);
  EXPECT_TRUE(IsAt(WorldAt(Read(InchesWithZUp(-1), axes), "Head", 1), {0, 25.4, 60 * 2.54}));
  v1::ImportOptions unit;
  unit.set_convert_scene_unit(false);
  EXPECT_TRUE(IsAt(WorldAt(Read(InchesWithZUp(-1), unit), "Head", 1), {0, 6000, -1000}));
}

}  // namespace
}  // namespace keyreel::fbx_test
