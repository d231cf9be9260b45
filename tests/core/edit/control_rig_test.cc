#include "keyreel/edit/control_rig.h"

#include <cmath>
#include <filesystem>
#include <random>

#include "core/edit/posing.h"
#include "core/edit/rig_parts.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "examples/mannequin/walk.h"
#include "keyreel/edit/keys.h"
#include "keyreel/model/settings.h"
#include "tests/core/edit/motion.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The metres in a unit of the CMU captures.
constexpr double kCmuUnit = 0.0254 / 0.45;

Bundle Walk() { return Must(mannequin::MakeWalk()); }

// The furthest apart that any joint is in the two, at any frame and half-way between frames.
double Furthest(const Bundle& a, const Bundle& b, int per_frame = 2) {
  const KeyedPoses first(a.skeleton, *a.clip);
  const KeyedPoses second(b.skeleton, *b.clip);
  double most = 0;
  for (int64_t step = 0; step <= per_frame * SampledFrames(*a.clip); ++step) {
    const double seconds = a.clip->frame_rate.Seconds(step) / per_frame;
    const auto one = WorldOf(a.skeleton, first.At(seconds));
    const auto other = WorldOf(b.skeleton, second.At(seconds));
    for (size_t joint = 0; joint < one.size(); ++joint)
      most = std::max(most, glm::distance(one[joint].position, other[joint].position));
  }
  return most;
}

// A straight leg of two half-metre bones that hangs from (0, 1, 0).
Bundle Leg() {
  const Transform down{.translation = {0, -0.5, 0}};
  Bundle leg{{.joints = {{"Hip", Joint::kNoParent, {.translation = {0, 1, 0}}}, {"Knee", 0, down}, {"Ankle", 1, down}}},
             nullptr,
             Clip{.length = 1}};
  v1::Limb& limb = *leg.skeleton.settings.add_limbs();
  limb.set_name("Leg");
  limb.set_upper("Hip");
  limb.set_lower("Knee");
  limb.set_end("Ankle");
  return leg;
}

Bundle Keyed(Bundle rigged, const std::string& control, const glm::vec3& place) {
  rigged.clip =
      Must(SetKey(*rigged.clip, rigged.skeleton, {control, v1::CHANNEL_TRANSLATION}, {0, {place.x, place.y, place.z}}));
  return rigged;
}

TEST(ControlRig, FindsAHumanoidsLimbs) {
  std::vector<std::string> limbs;
  for (const v1::Limb& limb : LimbsOf(Walk().skeleton)) limbs.push_back(limb.name() + " " + limb.lower());
  EXPECT_THAT(limbs, ElementsAre("LeftArm LeftLowerArm", "RightArm RightLowerArm", "LeftLeg LeftLowerLeg",
                                 "RightLeg RightLowerLeg"));
}

TEST(ControlRig, ControlsThatAreNeverKeyedChangeNoBit) {
  EXPECT_EQ(Difference(Must(FromRig(Must(ToRig(Walk())))), Walk()), "");
}

TEST(ControlRig, AKneeBendsTowardsItsPoleAndTheAnkleReachesItsTarget) {
  const Bundle raised = Keyed(Must(ToRig(Leg(), {.bake = true})), "Leg IK", {0, 0.4, 0});
  // The bones are the sides of two 3-4-5 triangles.
  EXPECT_LT(glm::distance(PositionAt(Must(FromRig(raised)), "Knee", 0), glm::dvec3(0, 0.7, 0.4)), 0.005);
  const Bundle aimed = Must(FromRig(Keyed(raised, "Leg Pole", {-3, 0.5, 0})));
  EXPECT_LT(glm::distance(PositionAt(aimed, "Knee", 0), glm::dvec3(-0.4, 0.7, 0)), 1e-4);
  EXPECT_LT(glm::distance(PositionAt(aimed, "Ankle", 0), glm::dvec3(0, 0.4, 0)), 1e-4);
  EXPECT_NEAR(std::abs(WorldAt(aimed, "Ankle", 0).rotation.w), 1, 1e-6) << "the foot stays level";
}

TEST(ControlRig, ATargetThatGoesOutOfReachStraightensTheLimbWithoutAFlip) {
  const Bundle rigged = Must(ToRig(Leg(), {.bake = true}));
  const glm::vec3 way = glm::normalize(glm::vec3(0.2, -1, 0.3));
  std::optional<WorldTransform> last;
  for (int step = 0; step <= 200; ++step) {
    const float reach = 0.5F + static_cast<float>(step) / 200;
    const Bundle plain = Must(FromRig(Keyed(rigged, "Leg IK", glm::vec3(0, 1, 0) + reach * way)));
    EXPECT_LT(glm::distance(PositionAt(plain, "Ankle", 0), glm::dvec3(glm::vec3(0, 1, 0) + std::min(reach, 1.F) * way)),
              1e-4);
    const WorldTransform hip = WorldAt(plain, "Hip", 0);
    EXPECT_GT(std::abs(glm::dot(hip.rotation, last.value_or(hip).rotation)), std::cos(glm::radians(4.0))) << reach;
    last = hip;
  }
}

TEST(ControlRig, AMirroredOrScaledLimbReachesToo) {
  std::mt19937 random(5);
  const auto any = [&] { return std::uniform_real_distribution<float>(-0.5F, 0.5F)(random); };
  for (const glm::vec3 scale : {glm::vec3(2), glm::vec3(-1, 1, 1), glm::vec3(-1)}) {
    Bundle leg = Leg();
    leg.skeleton.joints.insert(leg.skeleton.joints.begin(),
                               {"Top", Joint::kNoParent, {{}, Turn(30, {1, 0, 0}), scale}});
    for (int joint = 1; joint < 4; ++joint) leg.skeleton.joints[joint].parent = joint - 1;
    const Bundle rigged = Must(ToRig(leg, {.bake = true}));
    for (int trial = 0; trial < 20; ++trial) {
      const glm::vec3 target = glm::vec3(PositionAt(leg, "Hip", 0)) + glm::vec3(any(), any(), any());
      EXPECT_LT(
          glm::distance(PositionAt(Must(FromRig(Keyed(rigged, "Leg IK", target))), "Ankle", 0), glm::dvec3(target)),
          1e-4);
    }
  }
}

TEST(ControlRig, BakedFeetStayPutWhenTheHipsDropAndLayeredOnesGoAlong) {
  for (const bool bake : {true, false}) {
    Bundle rigged = Must(ToRig(Walk(), {.bake = bake}));
    rigged.clip = Must(KeyPose(*rigged.clip, rigged.skeleton, {{"Root", {.translation = {0, -0.1, 0}}}}, "Crouch", 0));
    const glm::dvec3 moved = PositionAt(Must(FromRig(rigged)), "LeftFoot", 0.2) - PositionAt(Walk(), "LeftFoot", 0.2);
    // The layer that drops the root is kept, and PositionAt plays layers.
    EXPECT_NEAR(moved.y, bake ? 0 : -0.1, 1e-4) << bake;
  }
}

TEST(ControlRig, ItsCurveHandsALimbBackToItsJoints) {
  Bundle rigged = Keyed(Must(ToRig(Leg(), {.bake = true})), "Leg IK", {0, 0.4, 0});
  rigged.clip->curves["Leg IK"] = MakeTrack(1, {0, 1}, {1, 0});
  const Bundle plain = Must(FromRig(rigged));
  EXPECT_NEAR(PositionAt(plain, "Ankle", 0).y, 0.4, 1e-4);
  EXPECT_NEAR(PositionAt(plain, "Ankle", 1).y, 0, 1e-4);
  EXPECT_THAT(plain.clip->curves, IsEmpty());
}

TEST(ControlRig, APinHoldsOnlyItsRangeAndWarnsOfWhatItCannotReach) {
  std::vector<std::string> warnings;
  const Bundle walk = Walk();
  const Bundle pinned = Must(FromRig(Must(PinLimb(Must(ToRig(walk)), "LeftLeg", 0.1, 0.3, 0.1, &warnings))));
  EXPECT_THAT(std::exchange(warnings, {}), ElementsAre(HasSubstr("\"Hips\" is lowered")));
  EXPECT_GT(glm::distance(PositionAt(walk, "LeftFoot", 0.3), PositionAt(walk, "LeftFoot", 0.1)), 0.05);
  EXPECT_LT(glm::distance(PositionAt(pinned, "LeftFoot", 0.3), PositionAt(walk, "LeftFoot", 0.1)), 1e-4);
  EXPECT_LT(glm::distance(PositionAt(pinned, "LeftFoot", 0.7), PositionAt(walk, "LeftFoot", 0.7)), 1e-5);
  EXPECT_LT(glm::distance(PositionAt(pinned, "RightFoot", 0.3), PositionAt(walk, "RightFoot", 0.3)), 1e-4);
  const TrackTarget arm{"RightUpperArm", v1::CHANNEL_ROTATION};
  EXPECT_EQ(pinned.clip->tracks.at(arm), walk.clip->tracks.at(arm));

  Bundle leaving = Leg();
  leaving.clip->tracks[{"Hip", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 1}, {0, 1, 0, 0, 1.5, 0});
  Must(PinLimb(Must(ToRig(leaving)), "Leg", 0, 1, 0, &warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("50.0 cm from its pin at frame 30")));
}

TEST(ControlRig, RefusesLimbsAndPinsThatMakeNoSense) {
  Bundle leg = Leg();
  EXPECT_ERROR(PinLimb(Must(ToRig(leg)), "Lag", 0, 1, 0), kInvalidArgument, "Leg");
  EXPECT_ERROR(PinLimb(Must(ToRig(leg)), "Leg", 0.5, 0.2, 0), kInvalidArgument, "before it starts");
  EXPECT_ERROR(ToRig(Must(ToRig(leg))), kInvalidArgument, "already");
  leg.skeleton.settings.mutable_limbs(0)->set_end("Hip");
  EXPECT_ERROR(ToRig(leg), kInvalidArgument, "must hang from");
}

class CapturedRig : public testing::Test {
 protected:
  void SetUp() override {
    if (CorpusDirectory().empty()) GTEST_SKIP() << "there is no corpus";
  }

  static Bundle Read(const std::filesystem::path& path) {
    ReadOptions options{.mesh = false};
    options.import.set_unit(kCmuUnit);
    Warnings warnings;
    Document document = Must(ReadDocument(CorpusDirectory() / path, options, warnings));
    document.clips.resize(1);
    return Must(OnlyBundle(document));
  }
};

TEST_F(CapturedRig, BakingToTheRigAndBackMovesNoJoint) {
  for (const char* file : {"cmu/02_01.bvh", "cmu/07_04.bvh", "cmu/08_07.bvh", "cmu/05_02.bvh",
                           "roblox/roavatar_testAnim5.rbxm", "fbx/maya_kenney_character_7700_binary.fbx"}) {
    const Bundle take = Read(file);
    const Bundle rigged = Must(ToRig(take, {.bake = true}));
    ASSERT_EQ(LimbSolver(rigged.skeleton).chains().size(), 4) << file;
    const double metres = Furthest(take, Must(FromRig(rigged)), 1);
    std::cout << file << ": " << 100 * metres << " cm\n";
    EXPECT_LT(metres, 1e-4) << file;
  }
}

TEST_F(CapturedRig, TheControlsAloneGiveTheLegsOfAWalk) {
  const Bundle walk = Read("cmu/02_01.bvh");
  Bundle rigged = Must(ToRig(walk, {.bake = true}));
  for (const v1::Limb& limb : LimbsOf(walk.skeleton)) {
    if (!limb.name().ends_with("Leg")) continue;
    for (const std::string& joint : {limb.upper(), limb.lower(), limb.end()})
      rigged.clip->tracks.erase({joint, v1::CHANNEL_ROTATION});
  }
  const double metres = Furthest(walk, Must(FromRig(rigged)), 1);
  std::cout << 100 * metres << " cm\n";
  EXPECT_LT(metres, 1e-3);
}

TEST_F(CapturedRig, APinnedFootStaysWithinAMillimetre) {
  const Bundle walk = Read("cmu/02_01.bvh");
  // The left foot is flat on the ground at its lowest, after the T-pose of the first frame.
  int64_t lowest = 40;
  const auto foot = [](const Bundle& in, double frame) {
    return PositionAt(in, "LeftFoot", frame / in.clip->frame_rate.PerSecond());
  };
  for (int64_t frame = 40; frame < 250; ++frame) {
    if (foot(walk, frame).y < foot(walk, lowest).y) lowest = frame;
  }
  const FrameRate rate = walk.clip->frame_rate;
  for (const bool bake : {false, true}) {
    std::vector<std::string> warnings;
    const Bundle pinned = Must(FromRig(Must(PinLimb(Must(ToRig(walk, {.bake = bake})), "LeftLeg", rate.Seconds(lowest),
                                                    rate.Seconds(lowest + 30), 0.1, &warnings))));
    double slid = 0;
    double left = 0;
    for (int half = 0; half <= 60; ++half) {
      slid = std::max(slid, glm::distance(foot(walk, lowest + half / 2.0), foot(walk, lowest)));
      left = std::max(left, glm::distance(foot(pinned, lowest + half / 2.0), foot(walk, lowest)));
    }
    std::cout << "from " << 100 * slid << " cm to " << 100 * left << " cm: " << testing::PrintToString(warnings)
              << "\n";
    EXPECT_GT(slid, 0.003);
    EXPECT_LT(left, 0.001);
    EXPECT_THAT(warnings, testing::Not(testing::Contains(HasSubstr("from its pin"))));
  }
}

TEST_F(CapturedRig, KeyReductionKeepsItsToleranceAndSaysWhatItCost) {
  const Bundle walk = Read("cmu/02_01.bvh");
  std::vector<std::string> warnings;
  const Bundle thinned = Must(ToRig(walk, {true, 0.005}, &warnings));
  EXPECT_LT(thinned.clip->tracks.at({"Hips", v1::CHANNEL_TRANSLATION})->size(), SampledFrames(*walk.clip) / 2);
  ASSERT_EQ(warnings.size(), 1);
  std::cout << warnings[0] << "\n";
  const double said = std::stod(warnings[0].substr(warnings[0].find(" by ") + 4)) / 100;
  EXPECT_NEAR(Furthest(walk, Must(FromRig(thinned)), 1), said, 2e-5);
  EXPECT_LE(said, 0.005);
}

}  // namespace
}  // namespace keyreel
