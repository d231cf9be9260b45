#include "keyreel/edit/retarget.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <rapidcheck.h>

#include "absl/strings/str_cat.h"
#include "core/formats/roblox/rig.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/core/edit/figure.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr double kStud = 0.28;

double Degrees(const dvec3& a, const dvec3& b) {
  return glm::degrees(std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b)));
}

double Degrees(const dquat& a, const dquat& b) { return std::max(Degrees(a * kX, b * kX), Degrees(a * kY, b * kY)); }

World Play(const Skeleton& skeleton, const Clip& clip, double seconds) {
  std::vector<Transform> pose = RestPose(skeleton);
  const bool step = clip.settings.interpolation() == v1::INTERPOLATION_STEP;
  ClipSampler(skeleton, clip, {.step = step, .layers = true}).SamplePose(seconds, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(world));
  World named;
  for (size_t joint = 0; joint < world.size(); ++joint) named[skeleton.joints[joint].name] = world[joint];
  return named;
}

dvec3 Bone(const World& world, const std::string& from, const std::string& to) {
  return world.at(to).position - world.at(from).position;
}

Clip Guessed(const Clip& clip, const Skeleton& from, const Skeleton& to, std::vector<std::string>* warnings = nullptr) {
  Clip result = Must(Retarget(clip, from, to, GuessJointMap(from, to), warnings));
  Must(Validate(result, to));
  return result;
}

// Every part turns in its own way, and no two sides alike.
Posture Flail(double t) {
  return {{{"Hips", By(70 * t, {0.2, 1, 0.1})},
           {"Spine", By(15 * t, kX)},
           {"Spine1", By(20 * t, {1, 1, 0})},
           {"Spine2", By(10 * t, kY)},
           {"Neck", By(-10 * t, kX)},
           {"Head", By(50 * t, kY)},
           {"LeftShoulder", By(10 * t, kZ)},
           {"LeftArm", By(80 * t, kZ) * By(40 * t, kX)},
           {"LeftForeArm", By(-100 * t, kY)},
           {"LeftHand", By(-80 * t, kX)},
           {"LeftHandIndex2", By(-60 * t, kZ)},
           {"RightArm", By(70, kZ) * By(50 * t, kY)},
           {"RightForeArm", By(20, kY) * By(30 * t, kX)},
           {"RightHand", By(30 * t, kZ)},
           {"LeftUpLeg", By(-70 * t, {1, -0.4, 0})},
           {"LeftLeg", By(90 * t, kX)},
           {"LeftFoot", By(25 * t, kX)},
           {"RightUpLeg", By(-10 * t, kZ)}},
          {0.3 * t, 0.1 * t, t}};
}

// Two steps in a second. The left foot is planted in the first half, and the right in the second.
Posture Walk(double t) {
  constexpr double kStride = 0.5;
  constexpr double kReach = 0.81;
  Posture posture{.travel = {0, kReach - kThigh - kShin, 2 * kStride * t}};
  for (const std::string side : {"Left", "Right"}) {
    const double phase = std::fmod(2 * t + (side == "Left" ? 0 : 1), 2);
    const double ahead = kStride * (std::abs(phase - 1) - 0.5);
    const double drop = kReach - (phase > 1 ? 0.12 * std::sin((phase - 1) * std::numbers::pi) : 0);
    const double span = std::hypot(ahead, drop);
    const auto corner = [&](double near, double far) {
      return std::acos((near * near + span * span - far * far) / (2 * near * span));
    };
    const double thigh = glm::degrees(std::atan2(ahead, drop) + corner(kThigh, kShin));
    const double shin = glm::degrees(std::atan2(ahead, drop) - corner(kShin, kThigh));
    posture.turns[side + "UpLeg"] = By(-thigh, kX);
    posture.turns[side + "Leg"] = By(thigh - shin, kX);
    posture.turns[side + "Foot"] = By(shin, kX);
  }
  return posture;
}

Build AnyBuild() {
  const auto pick = [](int low, int high) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high)); };
  return {.seed = static_cast<unsigned>(pick(0, 100000)),
          .arms_down = 1.0 * pick(0, 91),
          .elbows = 1.0 * pick(0, 60),
          .facing = 90.0 * pick(0, 4),
          .size = pick(3, 40) / 10.0,
          .unit = *rc::gen::element(0.01, 1.0, 100.0),
          .prefix = *rc::gen::element<std::string>("mixamorig:", "", "rig|hero:")};
}

const Skeleton& R15() { return roblox::R15().skeleton; }
const Skeleton& R6() { return roblox::R6().skeleton; }

TEST(Retarget, GivesWhatTheTargetWouldHaveDoneWhateverTheRestPosesAxesFacingsAndUnits) {
  EXPECT_TRUE(rc::check([] {
    const Figure source(AnyBuild());
    const Figure target(AnyBuild());
    const Motion motion = [](double t) { return Flail(0.3 + 20 * t); };
    const Clip result = Guessed(source.Perform(motion, 1), source.skeleton, target.skeleton);
    const Clip wanted = target.Perform(motion, 1);
    for (const double seconds : {0.0, result.length}) {
      const World got = Play(target.skeleton, result, seconds);
      for (const auto& [name, joint] : Play(target.skeleton, wanted, seconds)) {
        RC_ASSERT(glm::distance(got.at(name).position, joint.position) < 1e-4);
        RC_ASSERT(Degrees(got.at(name).rotation, joint.rotation) < 0.01);
      }
    }
  }));
}

// R15 faces -Z with its arms down, and its joints have the axes of its parts.
TEST(Retarget, TurnsEachPartOfR15AsTheSourcesWithLeftOnTheLeft) {
  for (const Build& build : {Build{}, Build{.seed = 2, .arms_down = 45, .elbows = 30, .facing = 90, .unit = 1}}) {
    const Figure source(build);
    const Clip result = Guessed(source.Perform(Flail), source.skeleton, R15());
    const dquat about = By(180 - build.facing, kY);
    for (const double seconds : {0.0, 0.5, 1.0}) {
      const World got = Play(R15(), result, seconds);
      const World bones = source.Bones(Flail(seconds));
      const auto expect = [&](const std::string& part, const std::string& bone, const dquat& from_rest) {
        const dquat wanted = about * bones.at(bone).rotation * from_rest * By(180, kY);
        EXPECT_LT(Degrees(got.at(part).rotation, wanted), 0.01) << part << " at " << seconds;
      };
      expect("LowerTorso", "Hips", By(0, kX));
      expect("Head", "Head", By(0, kX));
      for (const std::string side : {"Left", "Right"}) {
        const dquat raised = By(side == "Left" ? 90 : -90, kZ);
        expect(side + "UpperArm", side + "Arm", raised);
        expect(side + "LowerArm", side + "ForeArm", raised);
        expect(side + "Hand", side + "Hand", raised);
        expect(side + "Foot", side + "Foot", By(0, kX));
        EXPECT_LT(
            Degrees(Bone(got, side + "UpperLeg", side + "LowerLeg"), about * Bone(bones, side + "UpLeg", side + "Leg")),
            0.01);
        EXPECT_LT(
            Degrees(Bone(got, side + "LowerLeg", side + "Foot"), about * Bone(bones, side + "Leg", side + "Foot")),
            0.01);
      }
      EXPECT_LT(Degrees(Bone(got, "UpperTorso", "Head"), about * Bone(bones, "Spine", "Neck")), 0.01);
      EXPECT_LT(Degrees(Bone(got, "LeftUpperArm", "RightUpperArm"), about * (bones.at("Spine2").rotation * -kX)), 5);
      EXPECT_EQ(got.at("HumanoidRootPart").position, dvec3(0));
    }
  }
}

TEST(Retarget, KeepsTheLowerFootOfR15OnTheFloorAndAPlantedOneNearlyStill) {
  const Figure source;
  const Clip result = Guessed(source.Perform(Walk), source.skeleton, R15());
  for (int frame = 0; frame <= 30; ++frame) {
    const std::string foot = frame <= 15 ? "LeftFoot" : "RightFoot";
    const dvec3 landed = Play(R15(), result, frame <= 15 ? 0 : 0.5).at(foot).position;
    const World got = Play(R15(), result, frame / 30.0);
    const auto sole = [&](const char* name) {
      return (got.at(name).position + got.at(name).rotation * (-kY * 0.252 * kStud)).y;
    };
    EXPECT_NEAR(std::min(sole("LeftFoot"), sole("RightFoot")), -3 * kStud, 1e-4);
    EXPECT_LT(glm::distance(got.at(foot).position, landed), 0.01);
  }
  const dvec3 travel =
      Play(R15(), result, 1).at("LowerTorso").position - Play(R15(), result, 0).at("LowerTorso").position;
  EXPECT_LT(glm::distance(travel, -kZ * 1.748 * kStud / (kThigh + kShin)), 1e-4);
}

TEST(Retarget, ScalesAJumpByTheLegsAndFindsTheFloorOfASkeletonThatRestsAtTheOrigin) {
  Figure source;
  const Clip clip = source.Perform([](double t) { return Posture{.travel = kY * std::max(0.0, t - 0.5)}; });
  for (const bool at_origin : {false, true}) {
    if (at_origin) source.skeleton.joints[1].rest.translation = {};
    const Clip result = Guessed(clip, source.skeleton, R15());
    EXPECT_NEAR(Play(R15(), result, 0).at("LeftFoot").position.y, -2.748 * kStud, 1e-4);
    EXPECT_NEAR(Play(R15(), result, 1).at("LeftFoot").position.y, (-2.748 + 0.5 * 1.748 / 0.87) * kStud, 1e-4);
  }
  const Clip back = Guessed(Clip{}, R15(), source.skeleton);
  EXPECT_NEAR(Play(source.skeleton, back, 0).at(source.Name("LeftToeBase")).position.y, 0, 0.02);
}

TEST(Retarget, StandsUpAFileInWhichZIsUp) {
  Figure source;
  const Clip clip = source.Perform(Walk);
  const World wanted = Play(R15(), Guessed(clip, source.skeleton, R15()), 0.8);
  glm::quat& top = source.skeleton.joints[0].rest.rotation;
  top = glm::quat(By(90, kX)) * top;
  for (const auto& [name, joint] : Play(R15(), Guessed(clip, source.skeleton, R15()), 0.8)) {
    EXPECT_LT(glm::distance(joint.position, wanted.at(name).position), 1e-4) << name;
  }
}

TEST(Retarget, PointsEachLimbOfR6AtTheSourcesHandOrFoot) {
  const Figure source;
  const Clip result = Guessed(source.Perform(Flail), source.skeleton, R6());
  const World got = Play(R6(), result, 1);
  const World bones = source.Bones(Flail(1));
  const dquat about = By(180, kY);
  for (const std::string side : {"Left", "Right"}) {
    EXPECT_LT(Degrees(got.at(side + " Arm").rotation * -kY, about * Bone(bones, side + "Arm", side + "Hand")), 0.01);
    EXPECT_LT(Degrees(got.at(side + " Leg").rotation * -kY, about * Bone(bones, side + "UpLeg", side + "Foot")), 0.01);
  }
  EXPECT_LT(Degrees(Bone(got, "Torso", "Head"), about * Bone(bones, "Hips", "Neck")), 0.01);
  const WorldTransform leg = Play(R6(), Guessed(source.Perform(Walk), source.skeleton, R6()), 0.2).at("Left Leg");
  EXPECT_NEAR((leg.position + leg.rotation * (-kY * 2.0 * kStud)).y, -3 * kStud, 1e-4);
}

TrackPtr Turning(const dquat& to, std::vector<v1::Easing> easings = {}) {
  const glm::quat end(to);
  return MakeTrack(4, {0, 1}, {0, 0, 0, 1, end.x, end.y, end.z, end.w}, std::move(easings));
}

TEST(Retarget, SpreadsOneBendOverALongerSpineAndLowersTheArmsOfATPose) {
  const Figure target;
  const Clip bow{.length = 1, .tracks = {{{"UpperTorso", v1::CHANNEL_ROTATION}, Turning(By(-60, kX))}}};
  const Clip result = Guessed(bow, R15(), target.skeleton);
  const auto bone = [&](double seconds, const char* from, const char* to) {
    return Bone(Play(target.skeleton, result, seconds), target.Name(from), target.Name(to));
  };
  EXPECT_LT(Degrees(bone(1, "Spine", "Spine1"), By(20, kX) * kY), 0.01);
  EXPECT_LT(Degrees(bone(1, "Spine1", "Spine2"), By(40, kX) * kY), 0.01);
  EXPECT_LT(Degrees(bone(0.5, "Spine2", "Neck"), By(30, kX) * kY), 0.01);
  EXPECT_LT(Degrees(bone(0, "LeftArm", "LeftHand"), -kY), 0.01);
  EXPECT_FALSE(result.tracks.contains({target.Name("LeftUpLeg"), v1::CHANNEL_ROTATION}));
}

TEST(Retarget, BringsAlongAFootThatDoesNotHangFromItsLeg) {
  const Figure source;
  Skeleton target = R15();
  Joint& foot = target.joints.back();
  const std::string name = foot.name;
  foot.rest.translation = Play(target, {}, 0).at(name).position;
  foot.parent = 0;
  const Clip clip = source.Perform(Flail);
  const WorldTransform got = Play(target, Guessed(clip, source.skeleton, target), 1).at(name);
  const WorldTransform wanted = Play(R15(), Guessed(clip, source.skeleton, R15()), 1).at(name);
  EXPECT_LT(glm::distance(got.position, wanted.position), 1e-5);
  EXPECT_LT(Degrees(got.rotation, wanted.rotation), 0.01);
}

TEST(Retarget, MovesASideThatWasMadeWithANegativeScale) {
  const Figure source;
  Skeleton target = R15();
  target.joints[IndexJoints(target).at("LeftUpperLeg")].rest.scale.x = -1;
  const World got = Play(target, Guessed(source.Perform(Flail), source.skeleton, target), 1);
  EXPECT_LT(
      Degrees(Bone(got, "LeftLowerLeg", "LeftFoot"), By(180, kY) * Bone(source.Bones(Flail(1)), "LeftLeg", "LeftFoot")),
      0.01);
}

TEST(Retarget, PutsTheRootsTravelOnTheTargetsRootOrElseOnItsHips) {
  Figure source({.unit = 1});
  Figure target({.seed = 5, .facing = 90, .size = 2});
  source.skeleton.joints[0].name = "root";
  target.skeleton.joints[0].name = "Root";
  Clip clip{.length = 1, .tracks = {{{"root", v1::CHANNEL_TRANSLATION}, MakeTrack(3, {0, 1}, {0, 0, 0, 0, 0, 3})}}};
  clip.settings.set_enable_root_motion(true);
  const Clip result = Guessed(clip, source.skeleton, target.skeleton);
  EXPECT_EQ(RootJoint(result, target.skeleton), "Root");
  EXPECT_LT(glm::distance(Play(target.skeleton, result, 1).at("Root").position, kX * 6.0), 1e-4);
  EXPECT_LT(glm::distance(Play(target.skeleton, result, 1).at(target.Name("Hips")).position, {6, 2.04, 0}), 1e-4);
  std::vector<std::string> warnings;
  EXPECT_EQ(Guessed(clip, source.skeleton, R15(), &warnings).settings.root_joint(), "LowerTorso");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("root motion")));
}

TEST(Retarget, KeepsHeldKeysHeld) {
  const Figure target;
  for (const bool by_setting : {false, true}) {
    Clip clip{.length = 1};
    clip.tracks[{"LeftUpperLeg", v1::CHANNEL_ROTATION}] =
        Turning(By(90, kX), {by_setting ? v1::EASING_LINEAR : v1::EASING_STEP});
    if (by_setting) clip.settings.set_interpolation(v1::INTERPOLATION_STEP);
    const Clip result = Guessed(clip, R15(), target.skeleton);
    for (const auto& [seconds, along] : {std::pair(0.999, -kY), std::pair(1.0, kZ)}) {
      const World got = Play(target.skeleton, result, seconds);
      EXPECT_LT(Degrees(Bone(got, target.Name("LeftUpLeg"), target.Name("LeftLeg")), along), 0.01);
    }
  }
}

TEST(Retarget, CarriesCurvesEventsSettingsAndLayersAndWarnsOfTheRest) {
  const Figure source;
  Clip clip = source.Perform(Flail);
  clip.curves["Smile"] = MakeTrack(1, {0, 1}, {0, 1});
  clip.events = {{.name = "Step", .time = 0.5}};
  clip.settings.set_loop(true);
  clip.settings.set_rate_scale(2);
  clip.settings.set_retarget_source("tall");
  clip.tracks[{source.Name("Head"), v1::CHANNEL_SCALE}] = MakeTrack(3, {0, 1}, {1, 1, 1, 2, 2, 2});
  for (const char* joint : {"LeftFoot", "Spine1"}) {
    v1::JointAttribute& attribute = clip.attributes.emplace_back();
    attribute.set_joint(source.Name(joint));
    attribute.set_name(absl::StrCat("on ", joint));
    attribute.set_flag(true);
  }
  const dquat before = Play(R15(), Guessed(clip, source.skeleton, R15()), 1).at("LeftHand").rotation;
  const std::map<TrackTarget, TrackPtr> flick = {
      {{source.Name("LeftHand"), v1::CHANNEL_ROTATION}, Turning(By(40, kX))}};
  clip.layers = {{"fix", false, flick}, {"idea", true, flick}};
  std::vector<std::string> warnings;
  const Clip result = Guessed(clip, source.skeleton, R15(), &warnings);
  EXPECT_EQ(result.curves, clip.curves);
  EXPECT_EQ(result.events, clip.events);
  EXPECT_TRUE(result.settings.loop());
  EXPECT_EQ(result.settings.rate_scale(), 2);
  EXPECT_FALSE(result.settings.has_retarget_source());
  ASSERT_EQ(result.attributes.size(), 1);
  EXPECT_EQ(result.attributes[0].joint(), "LeftFoot");
  EXPECT_NEAR(std::abs(glm::dot(Play(R15(), result, 1).at("LeftHand").rotation, before)), std::cos(glm::radians(20.0)),
              1e-5);
  EXPECT_THAT(warnings, UnorderedElementsAre(HasSubstr("LeftHandIndex2"), HasSubstr("mixamorig:Head"),
                                             HasSubstr("\"fix\""), HasSubstr("\"idea\""), HasSubstr("on Spine1")));
}

TEST(Retarget, AnAdditiveOverRestStillAddsNothingWhereItIsAtRest) {
  const Figure source;
  Clip clip = source.Perform([](double t) { return Posture{{{"LeftArm", By(30 * t, kZ)}}}; });
  clip.settings.set_additive_anim_type(v1::ADDITIVE_TYPE_LOCAL_SPACE);
  const World got = Play(R15(), Guessed(clip, source.skeleton, R15()), 1);
  EXPECT_LT(Degrees(Bone(got, "RightLowerArm", "RightHand"), -kY), 0.01);
  EXPECT_LT(Degrees(Bone(got, "LeftLowerArm", "LeftHand"), By(-30, kZ) * -kY), 0.01);
}

TEST(Retarget, WarnsOfAFirstFrameThatIsOnlyATPose) {
  const Figure source;
  std::vector<std::string> warnings;
  Guessed(source.Perform(Walk), source.skeleton, R15(), &warnings);
  EXPECT_THAT(warnings, IsEmpty());
  Guessed(source.Perform([](double t) { return t == 0 ? Posture() : Flail(t); }), source.skeleton, R15(), &warnings);
  EXPECT_THAT(warnings, Contains(HasSubstr("--range 1:end")));
}

TEST(Retarget, FollowsAnEditedMapOnWhatIsNoHumanoid) {
  const Bundle wave = WaveBundle();
  const Skeleton crane{.joints = {{"base", Joint::kNoParent, {.rotation = glm::quat(By(90, kY))}},
                                  {"boom", 0, {.translation = {0, 2, 0}}},
                                  {"hook", 1, {.translation = {0, 2, 0}}}}};
  std::vector<std::string> warnings;
  const Clip result =
      Must(Retarget(*wave.clip, wave.skeleton, crane, {{"", "root", "BASE"}, {"", "Arm", "boom"}}, &warnings));
  EXPECT_LT(glm::distance(Play(crane, result, 0.5).at("hook").position, {1 - std::sqrt(2), 2 + std::sqrt(2), 0}), 1e-5);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no hips")));
}

TEST(Retarget, FindsTheBodyOfJointsWhoseNamesTellNothingByItsShape) {
  for (const Build& build : {Build{}, Build{.arms_down = 60, .facing = 180}, Build{.elbows = 30, .facing = 90}}) {
    const Figure figure(build);
    Skeleton nameless = figure.skeleton;
    for (size_t joint = 0; joint < nameless.joints.size(); ++joint) nameless.joints[joint].name = absl::StrCat(joint);
    size_t paired = 0;
    for (const JointPair& pair : GuessJointMap(figure.skeleton, nameless)) {
      if (pair.target.empty()) continue;
      EXPECT_EQ(figure.skeleton.joints[std::stoi(pair.target)].name, pair.source) << pair.part;
      ++paired;
    }
    // Six in the trunk, and four in each limb.
    EXPECT_EQ(paired, 22);
    nameless.joints[0].rest.rotation = glm::quat(By(90, kX)) * nameless.joints[0].rest.rotation;
    for (const JointPair& pair : GuessJointMap(figure.skeleton, nameless)) EXPECT_EQ(pair.target, "") << "lying down";
  }
}

TEST(Retarget, FindsABodyByItsShapeUnderARootThatIsBelowItsToes) {
  const Figure figure;
  Skeleton nameless = figure.skeleton;
  for (size_t joint = 0; joint < nameless.joints.size(); ++joint) {
    nameless.joints[joint].name = absl::StrCat(joint);
    ++nameless.joints[joint].parent;
  }
  nameless.joints[0].rest.translation.y += 1;
  nameless.joints.insert(nameless.joints.begin(), {.name = "ground", .parent = -1});
  const JointMap map = GuessJointMap(figure.skeleton, nameless);
  EXPECT_EQ(std::ranges::count_if(map, [](const JointPair& it) { return !it.source.empty() && !it.target.empty(); }),
            22);
}

TEST(Retarget, GuessesThePartsOfAMapThatHasNone) {
  const Figure source;
  JointMap map = GuessJointMap(source.skeleton, R15());
  for (JointPair& pair : map) pair.part.clear();
  const World got = Play(R15(), Must(Retarget(source.Perform(Flail), source.skeleton, R15(), map)), 0);
  EXPECT_LT(Degrees(Bone(got, "LeftLowerArm", "LeftHand"), -kX), 0.01);
}

TEST(Retarget, RefusesWhatItCannotDo) {
  const Figure source;
  const auto by = [&](const JointMap& map) { return Retarget({}, source.skeleton, R15(), map); };
  EXPECT_ERROR(by({{"hips", "Hips", "LowerTorzo"}}), kInvalidArgument, R"(The nearest is "LowerTorso")");
  EXPECT_ERROR(by({{"hip", "Hips", "LowerTorso"}}), kInvalidArgument, R"(The nearest is "hips")");
  EXPECT_ERROR(by({{"", "Neck", "Head"}, {"", "Head", "Head"}}), kInvalidArgument, R"("Head" is in two rows)");
  EXPECT_ERROR(by({{"head", "Neck", ""}, {"head", "Head", "Head"}}), kInvalidArgument, "head is in two rows");
  EXPECT_ERROR(by({{"head", "Head", ""}}), kInvalidArgument, "pairs no joints");
  EXPECT_ERROR(Retarget({}, {.joints = {{"Head"}}, .placeholder = true}, R15(), {}), kFailedPrecondition,
               "Give its rig");
  const Clip endless{.length = 1e7,
                     .tracks = {{{"Head", v1::CHANNEL_SCALE}, MakeTrack(3, {0, 1e7}, {1, 1, 1, 2, 2, 2})}}};
  EXPECT_ERROR(Retarget(endless, R15(), R6(), GuessJointMap(R15(), R6())), kInvalidArgument, "Trim the clip");
}

TEST(Retarget, GivesAValidClipForAnyMapOnAnySkeleton) {
  EXPECT_TRUE(rc::check([] {
    const auto below = [](size_t count) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, count));
    };
    std::array skeletons = {R15(), R15()};
    for (Skeleton& skeleton : skeletons) {
      for (size_t edits = below(20); edits > 0; --edits) {
        const size_t joint = below(skeleton.joints.size());
        if (below(2) == 0) skeleton.joints[joint].rest.translation = {};
        if (below(8) == 0) skeleton.joints[joint].rest.scale = {};
        if (below(4) == 0) skeleton.joints[joint].parent = static_cast<int>(below(joint + 1)) - 1;
      }
    }
    JointMap map = GuessJointMap(R15(), R15());
    for (size_t edits = below(12); edits > 0; --edits) {
      const auto side = below(2) == 0 ? &JointPair::source : &JointPair::target;
      std::swap(map[below(map.size())].*side, map[below(map.size())].*side);
      if (below(3) == 0) (map[below(map.size())].*side).clear();
    }
    const Clip clip{.length = 0.1, .tracks = {{{"LeftUpperLeg", v1::CHANNEL_ROTATION}, Turning(By(90, kX))}}};
    for (const JointMap& each : {map, GuessJointMap(skeletons[0], skeletons[1])}) {
      RC_ASSERT(Validate(Must(Retarget(clip, skeletons[0], skeletons[1], each)), skeletons[1]).ok());
    }
  }));
}

TEST(BakeRetargetModes, KeysEachJointByItsModeAndLeavesTheRootLockASetting) {
  const Skeleton source = ArmSkeleton();
  Skeleton target = source;
  target.joints[1].rest.translation = {0, 3, 0};
  target.joints[2].rest.translation = {0, 2, 0};
  EXPECT_FALSE(RetargetsByModes(source, target));
  for (const auto& [joint, mode] :
       {std::pair("Arm", v1::RETARGET_MODE_ANIMATION_SCALED), std::pair("Hand", v1::RETARGET_MODE_SKELETON)}) {
    v1::JointRetargeting& entry = *target.settings.add_retarget_modes();
    entry.set_name(joint);
    entry.set_value(mode);
  }
  EXPECT_TRUE(RetargetsByModes(source, target));
  EXPECT_FALSE(RetargetsByModes(R15(), target));
  EXPECT_ERROR(BakeRetargetModes({}, R15(), target), kFailedPrecondition, "LowerTorso");

  Clip clip = *WaveBundle().clip;
  clip.tracks[{"Arm", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 1}, {0, 1, 0, 0, 2, 0});
  clip.tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 1}, {0, 1, 0, 5, 5, 5});
  clip.settings.set_enable_root_motion(true);
  const Clip result = Must(BakeRetargetModes(clip, source, target));
  EXPECT_TRUE(result.settings.enable_root_motion());
  const World got = Play(target, result, 1);
  EXPECT_LT(glm::distance(Bone(got, "Root", "Arm"), kY * 6.0), 1e-5);
  EXPECT_LT(glm::distance(Bone(got, "Arm", "Hand"), kX * -2.0), 1e-5);
  EXPECT_NEAR(got.at("Root").position.x, 1, 1e-5);

  // Authored on an arm of 2 m, which the target's is one and a half times.
  v1::JointTransform& authored = *clip.settings.add_retarget_source_asset_reference_pose();
  authored.set_joint("Arm");
  authored.mutable_transform()->mutable_translation()->set_y(2);
  const Clip from_long = Must(BakeRetargetModes(clip, source, target));
  EXPECT_LT(glm::distance(Bone(Play(target, from_long, 1), "Root", "Arm"), kY * 3.0), 1e-5);
  EXPECT_THAT(from_long.settings.retarget_source_asset_reference_pose(), IsEmpty());
}

}  // namespace
}  // namespace keyreel
