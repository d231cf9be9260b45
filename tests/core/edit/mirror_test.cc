#include "keyreel/edit/mirror.h"

#include <map>
#include <random>
#include <string>
#include <vector>

#include <rapidcheck.h>

#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"
#include "tests/core/edit/motion.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;

std::map<std::string, std::string> Pairs(const google::protobuf::RepeatedPtrField<v1::NamedText>& list) {
  std::map<std::string, std::string> pairs;
  for (const v1::NamedText& pair : list) pairs[pair.name()] = pair.value();
  return pairs;
}

// Hips and two arms of two joints, with the world's axes.
Skeleton Body(const std::vector<std::string>& names = {"Hips", "LeftArm", "LeftHand", "RightArm", "RightHand"},
              const glm::vec3& left = {1, 0, 0}) {
  const glm::vec3 up(0, 1, 0);
  return {.joints = {{names[0], Joint::kNoParent, {.translation = up}},
                     {names[1], 0, {.translation = up + left}},
                     {names[2], 1, {.translation = left}},
                     {names[3], 0, {.translation = up - left}},
                     {names[4], 3, {.translation = -left}}}};
}

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  float Number() { return static_cast<float>(engine_() % 2001) / 1000 - 1; }
  glm::quat Rotation() { return glm::normalize(glm::quat{Number(), Number(), Number(), Number() + 1e-4F}); }

  // The same body, with axes of its own at each joint.
  Skeleton Reorient(Skeleton skeleton) {
    std::vector<glm::quat> world;
    for (Joint& joint : skeleton.joints) {
      world.push_back(Rotation());
      const glm::quat back = joint.parent < 0 ? glm::quat(1, 0, 0, 0) : glm::inverse(world[joint.parent]);
      joint.rest = {back * joint.rest.translation, back * world.back()};
    }
    return skeleton;
  }

  // Some channels have no track. Each that does has a cubic, an eased and a linear span.
  std::map<TrackTarget, TrackPtr> Tracks(const Skeleton& skeleton, bool scales) {
    std::map<TrackTarget, TrackPtr> tracks;
    for (const Joint& joint : skeleton.joints) {
      for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION, v1::CHANNEL_SCALE}) {
        if (Number() < -0.5F || (channel == v1::CHANNEL_SCALE && !scales)) continue;
        Keys keys{.times = KeyTimes::Listed({0, 0.3, 0.7 + Number() / 10, 1}),
                  .easings = {v1::EASING_CUBIC, v1::EASING_ROBLOX_BOUNCE_IN, v1::EASING_LINEAR, v1::EASING_STEP}};
        for (int at = 0; at < 4 * WidthOf(channel); ++at) {
          for (auto* numbers : {&keys.values, &keys.in_tangents, &keys.out_tangents}) numbers->push_back(Number());
        }
        tracks[{joint.name, channel}] = Must(Track::Create(WidthOf(channel), keys));
      }
    }
    return tracks;
  }

  Clip Motion(const Skeleton& skeleton, bool scales) {
    return {.length = 1, .tracks = Tracks(skeleton, scales), .layers = {{"fix", false, Tracks(skeleton, scales)}}};
  }

 private:
  std::mt19937 engine_;
};

// What each joint does to the skin that is bound to it.
std::vector<glm::dmat4> Skinning(const Skeleton& skeleton, const Clip& clip, double seconds) {
  std::vector<Transform> pose = RestPose(skeleton);
  std::vector<WorldTransform> rest(pose.size());
  std::vector<WorldTransform> posed(pose.size());
  LocalToWorld(skeleton, pose, absl::MakeSpan(rest));
  ClipSampler(skeleton, clip, {.layers = true}).SamplePose(seconds, absl::MakeSpan(pose));
  LocalToWorld(skeleton, pose, absl::MakeSpan(posed));
  std::vector<glm::dmat4> matrices(pose.size());
  for (size_t at = 0; at < pose.size(); ++at) matrices[at] = posed[at].Matrix() * glm::inverse(rest[at].Matrix());
  return matrices;
}

void ExpectMirrorImage(const Skeleton& skeleton, const Clip& clip, int axis) {
  const Clip mirrored = Must(Mirror(clip, skeleton, GuessMirrorTable(skeleton)));
  glm::dmat4 flip(1);
  flip[axis][axis] = -1;
  const std::vector<int> partners = {0, 3, 4, 1, 2};
  for (const double seconds : {0.0, 0.17, 0.45, 0.9}) {
    const std::vector<glm::dmat4> before = Skinning(skeleton, clip, seconds);
    const std::vector<glm::dmat4> after = Skinning(skeleton, mirrored, seconds);
    for (size_t joint = 0; joint < partners.size(); ++joint) {
      const glm::dmat4 gap = after[joint] - flip * before[partners[joint]] * flip;
      for (int column = 0; column < 4; ++column) ASSERT_LT(glm::length(gap[column]), 1e-3) << joint << " " << seconds;
    }
  }
}

TEST(Mirror, ReflectsTheSkinWhateverTheJointsAxes) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    const int axis = seed % 2 == 0 ? 0 : 2;
    glm::vec3 left(0);
    left[axis] = 1;
    const Skeleton skeleton = dice.Reorient(Body({"pelvis", "arm_l", "hand_l", "arm_r", "hand_r"}, left));
    ExpectMirrorImage(skeleton, dice.Motion(skeleton, false), axis);
  }
}

TEST(Mirror, ReflectsASideThatWasMadeWithANegativeScale) {
  Skeleton skeleton = Body();
  skeleton.joints[3].rest.scale = {-1, 1, 1};
  skeleton.joints[4].rest.translation = {1, 0, 0};
  ExpectMirrorImage(skeleton, Dice(1).Motion(skeleton, true), 0);
}

TEST(Mirror, StretchesAlongThePartnersOwnAxis) {
  Skeleton skeleton = Body();
  skeleton.joints[4].rest.rotation = Turn(90) * Turn(90, {1, 0, 0});
  ExpectMirrorImage(skeleton, Dice(2).Motion(skeleton, true), 0);
}

TEST(Mirror, TwiceChangesNothingEvenOnALopsidedSkeleton) {
  EXPECT_TRUE(rc::check([] {
    Dice dice(*rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<unsigned>()));
    Skeleton skeleton = dice.Reorient(Body());
    for (Joint& joint : skeleton.joints) {
      joint.rest.translation.y += dice.Number() / 2;
      joint.rest.scale += glm::vec3(dice.Number(), dice.Number(), dice.Number()) / 3.0F;
    }
    Clip clip = dice.Motion(skeleton, true);
    clip.events = {{.name = *rc::gen::element<std::string>("step_l", "RightFoot", "jump")}};
    v1::MirrorTable table = GuessMirrorTable(skeleton, &clip);
    table.set_axis(*rc::gen::element(v1::AXIS_X, v1::AXIS_Y, v1::AXIS_Z));
    const Clip twice = Must(Mirror(Must(Mirror(clip, skeleton, table)), skeleton, table));
    RC_ASSERT(twice.events == clip.events);
    for (const auto& [before, after] :
         {std::pair(clip.tracks, twice.tracks), std::pair(clip.layers[0].tracks, twice.layers[0].tracks)}) {
      RC_ASSERT(before.size() == after.size());
      for (const auto& [target, track] : before) {
        const Keys& keys = after.at(target)->keys();
        RC_ASSERT(keys.times[2] == track->times()[2]);
        RC_ASSERT(keys.easings == track->keys().easings);
        for (const auto numbers : {&Keys::values, &Keys::in_tangents, &Keys::out_tangents}) {
          RC_ASSERT(
              testing::Value(keys.*numbers, testing::Pointwise(testing::FloatNear(1e-4F), track->keys().*numbers)));
        }
      }
    }
  }));
}

TEST(Mirror, SwapsCurvesEventsAttributesAndKeyframeRecords) {
  const TrackPtr one = MakeTrack(1, {0}, {1});
  Clip clip{.events = {{.name = "FootstepL"}, {.name = "left", .sync_marker = true}, {.name = "Leftover"}},
            .curves = {{"eyeBlinkLeft", one}, {"tint.G", one}, {"tint.R", one}},
            .curve_kinds = {{"eyeBlinkLeft", v1::CURVE_KIND_MORPH}}};
  clip.keyframes.emplace_back().add_poses()->set_joint("LeftArm");
  for (const char* joint : {"LeftHand", "RightArm"}) {
    v1::JointAttribute& attribute = clip.attributes.emplace_back();
    attribute.set_joint(joint);
    attribute.set_name("grip");
    attribute.set_flag(true);
  }
  std::vector<std::string> warnings;
  const Clip mirrored = Must(Mirror(clip, Body(), Must(ChooseMirrorTable(Body(), clip)), &warnings));
  EXPECT_OK(Validate(mirrored, Body()));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(mirrored.curves, ElementsAre(Key("eyeBlinkRight"), Key("tint.G"), Key("tint.R")));
  EXPECT_EQ(KindOfCurve(mirrored, "eyeBlinkRight"), v1::CURVE_KIND_MORPH);
  EXPECT_EQ(mirrored.events,
            (std::vector<Event>{{.name = "FootstepR"}, {.name = "right", .sync_marker = true}, {.name = "Leftover"}}));
  EXPECT_EQ(mirrored.keyframes[0].poses(0).joint(), "RightArm");
  EXPECT_EQ(mirrored.attributes[0].joint(), "LeftArm");
}

TEST(Mirror, UsesTheStoredTableAndWarnsOfWhatItLacks) {
  Skeleton skeleton = Body();
  v1::MirrorTable& stored = *skeleton.settings.add_mirror_tables() = GuessMirrorTable(skeleton);
  stored.set_name("arms");
  stored.mutable_joints()->RemoveLast();
  const TrackTarget hand{"LeftHand", v1::CHANNEL_TRANSLATION};
  const Clip clip{.events = {{.name = "step_l"}}, .tracks = {{hand, MakeTrack(3, {0, 1}, {1, 0, 0, 2, 0, 0})}}};
  std::vector<std::string> warnings;
  EXPECT_EQ(Must(Mirror(clip, skeleton, Must(ChooseMirrorTable(skeleton, clip)), &warnings)).tracks, clip.tracks);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("LeftHand"), HasSubstr("step_l")));
  EXPECT_ERROR(ChooseMirrorTable(skeleton, clip, "legs"), kNotFound, R"(It has "arms")");
  EXPECT_ERROR(Mirror(Clip{}, ArmSkeleton(), stored), kInvalidArgument, R"("Hips", which the skeleton lacks)");
}

TEST(Mirror, WarnsOfARestPoseThatIsNotSymmetrical) {
  Skeleton skeleton = Body();
  skeleton.joints[1].rest.rotation = Turn(60);
  std::vector<std::string> warnings;
  EXPECT_OK(Mirror(Clip{}, skeleton, GuessMirrorTable(skeleton), &warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"("LeftHand" and "RightHand")")));
}

TEST(GuessMirrorTable, PairsTheUsualNamesWithoutHelpFromTheRestPose) {
  for (const auto& [left, right] : std::map<std::string, std::string>{{"mixamorig:LeftArm", "mixamorig:RightArm"},
                                                                      {"Left Arm", "Right Arm"},
                                                                      {"DEF-thigh.L.001", "DEF-thigh.R.001"},
                                                                      {"Bip01 L Calf", "Bip01 R Calf"},
                                                                      {"LHipJoint", "RHipJoint"},
                                                                      {"lShldr", "rShldr"},
                                                                      {"lfemur", "rfemur"},
                                                                      {"左腕", "右腕"}}) {
    const Skeleton skeleton{.joints = {{"Root"}, {left, 0}, {right, 0}}, .placeholder = true};
    EXPECT_EQ(Pairs(GuessMirrorTable(skeleton).joints()),
              (std::map<std::string, std::string>{{"Root", "Root"}, {left, right}}));
  }
}

TEST(GuessMirrorTable, PairsNamelessJointsByWhereTheyRestAndLeavesOutASword) {
  Skeleton skeleton = Body({"a", "b", "c", "d", "e"}, {0, 0, 1});
  skeleton.joints.push_back({"sword", 4, {.translation = {0.3, 0, 0}}});
  const v1::MirrorTable table = GuessMirrorTable(skeleton);
  EXPECT_EQ(table.axis(), v1::AXIS_Z);
  EXPECT_THAT(Pairs(table.joints()), ElementsAre(Pair("a", "a"), Pair("b", "d"), Pair("c", "e")));
}

TEST(GuessMirrorTable, TellsApartJointsThatStartAtOnePointByWhatHangsFromThem) {
  const Skeleton skeleton{.joints = {{"a"},
                                     {"holster", 0},
                                     {"gun", 1, {.translation = {0.8, 0.6, 0}}},
                                     {"b", 0},
                                     {"c", 3, {.translation = {1, -1, 0}}},
                                     {"d", 0},
                                     {"e", 5, {.translation = {0, 1, 0}}},
                                     {"f", 0},
                                     {"g", 7, {.translation = {-1, -1, 0}}}}};
  EXPECT_THAT(Pairs(GuessMirrorTable(skeleton).joints()),
              testing::IsSupersetOf({Pair("b", "f"), Pair("c", "g"), Pair("d", "d"), Pair("holster", "holster")}));
}

}  // namespace
}  // namespace keyreel
