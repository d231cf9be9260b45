#include "keyreel/edit/keys.h"

#include <cmath>
#include <memory>

#include "keyreel/edit/keyframes.h"
#include "keyreel/edit/layers.h"
#include "tests/core/edit/edit_fixture.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const TrackChoice kRoot{"Root", v1::CHANNEL_TRANSLATION};
const TrackChoice kSmile{.curve = "Smile"};

using KeyEdit = EditFixture;

TEST_F(KeyEdit, ANewKeyBendsOnlyItsOwnTrack) {
  const TrackPtr arm = clip().tracks[kArmTurn];
  Keep(SetKey(clip(), skeleton(), kRoot, {0.5, {0, 2, 0}}));
  EXPECT_THAT(At("Root", 0.25), IsAt(0, 1, 0));
  EXPECT_THAT(At("Root", 0.75), IsAt(0.5, 1, 0));
  EXPECT_EQ(clip().tracks[kArmTurn], arm);
  Keep(SetKey(clip(), skeleton(), kRoot, {0.5000004, {0, 4, 0}, v1::EASING_STEP}));
  EXPECT_THAT(TimesOf(clip().tracks[kRootMove]), ElementsAre(0, 0.5, 1));
  EXPECT_THAT(At("Root", 0.9), IsAt(0, 4, 0));
}

TEST_F(KeyEdit, AKeyWithoutAValueKeepsWhatPlays) {
  Keep(SetKey(clip(), skeleton(), {"Arm"}, {0.3}));
  EXPECT_THAT(TimesOf(clip().tracks[kArmTurn]), ElementsAre(0, 0.3, 1));
  EXPECT_EQ(clip().tracks.size(), 4);
  EXPECT_LT(MotionGap(WaveBundle(), bundle_), 1e-6);

  // 3t^2 - 2t^3.
  clip().curves["Smile"] =
      Must(Track::Create(1, {KeyTimes::Listed({0, 1}), {0, 1}, {v1::EASING_CUBIC}, {0, 0}, {0, 0}}));
  Keep(SetKey(clip(), skeleton(), kSmile, {0.5}));
  EXPECT_THAT(clip().curves["Smile"]->keys().out_tangents, ElementsAre(0, 1.5, 0));
  EXPECT_FLOAT_EQ(ValueAt(clip().curves["Smile"], 0.25), 0.15625);
}

TEST_F(KeyEdit, TangentsShapeACubicSpan) {
  Keep(SetKey(clip(), skeleton(), kSmile, {0, {0}, v1::EASING_CUBIC, {}, {4}}));
  Keep(SetKey(clip(), skeleton(), kSmile, {.time = 1, .value = {0}, .in_tangent = {-4}}));
  // 4t(1 - t).
  EXPECT_FLOAT_EQ(ValueAt(clip().curves["Smile"], 0.25), 0.75);
  EXPECT_ERROR(SetKey(clip(), skeleton(), kRoot, {.in_tangent = {1, 0, 0}}), kInvalidArgument, "no cubic span");
}

TEST_F(KeyEdit, AKeyPastTheEndLengthensAnEmptyClip) {
  clip() = {};
  Keep(SetKey(clip(), skeleton(), kRoot, {0}));
  Keep(SetKey(clip(), skeleton(), kRoot, {2, {4, 0, 0}}));
  EXPECT_EQ(clip().length, 2);
  EXPECT_THAT(At("Hand", 0.5), IsAt(1, 2, 0));
}

TEST_F(KeyEdit, MovedKeysPassOthersAndReplaceThoseThatTheyLandOn) {
  Keep(SetTrack(clip(), skeleton(), kSmile, {KeyTimes::Listed({0, 0.1, 0.2, 0.3, 1}), {10, 11, 12, 13, 14}}));
  Keep(MoveKeys(clip(), skeleton(), kSmile, 0, 0.1, 0.3, &warnings_));
  EXPECT_THAT(TimesOf(clip().curves["Smile"]), ElementsAre(0.2, 0.3, 0.4, 1));
  EXPECT_THAT(clip().curves["Smile"]->keys().values, ElementsAre(12, 10, 11, 14));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("replaced 1 key ")));
  Keep(MoveKeys(clip(), skeleton(), {}, 1, 1, 1));
  EXPECT_EQ(clip().length, 2);
  EXPECT_THAT(At("Root", 1), IsAt(0.5, 0, 0));
  EXPECT_EQ(clip().curves["Smile"]->times().back(), 2);
}

TEST_F(KeyEdit, ATrackGoesWithItsLastKey) {
  Keep(RemoveKeys(clip(), skeleton(), kRoot, 0, 0));
  EXPECT_THAT(At("Root", 0), IsAt(1, 0, 0));
  Keep(RemoveKeys(clip(), skeleton(), {"Root"}, 0.5, 9));
  EXPECT_FALSE(clip().tracks.contains(kRootMove));
  EXPECT_FALSE(clip().settings.has_root_joint());
}

TEST_F(KeyEdit, TheRootThatIsInUseStaysTheRoot) {
  Keep(MoveTracks(clip(), skeleton(), {"Root"}, "Hand"));
  EXPECT_EQ(RootJoint(clip(), skeleton()), "Hand");
  clip().settings.set_enable_root_motion(true);
  Keep(SetTrack(clip(), skeleton(), kRoot, {KeyTimes::Listed({0, 1}), {0, 0, 0, 0, 0, 1}}));
  EXPECT_EQ(clip().settings.root_joint(), "Hand");
}

TEST_F(KeyEdit, ACurvesKindFollowsItsNameAndGoesWithIt) {
  Keep(SetKey(clip(), skeleton(), kSmile, {0, {1}}));
  Keep(SetCurveKind(clip(), "Smile", v1::CURVE_KIND_MORPH));
  const TrackPtr curve = clip().curves["Smile"];
  Keep(MoveTracks(clip(), skeleton(), kSmile, "Grin"));
  EXPECT_THAT(clip().curves, ElementsAre(testing::Pair("Grin", curve)));
  EXPECT_THAT(clip().curve_kinds, ElementsAre(testing::Pair("Grin", v1::CURVE_KIND_MORPH)));
  Keep(RemoveTracks(clip(), skeleton(), {.curve = "Grin"}));
  EXPECT_THAT(clip().curve_kinds, IsEmpty());
  EXPECT_EQ(clip().tracks.size(), 2);
}

TEST_F(KeyEdit, MistakesNameTheCause) {
  const auto set = [&](const TrackChoice& choice, const NewKey& key) {
    return SetKey(clip(), skeleton(), choice, key);
  };
  EXPECT_ERROR(set({"Hnad"}, {}), kInvalidArgument, "The nearest is \"Hand\"");
  EXPECT_ERROR(set({}, {}), kInvalidArgument, "Give a joint or a curve");
  EXPECT_ERROR(set({"Root"}, {0, {1, 2, 3}}), kInvalidArgument, "has three channels");
  EXPECT_ERROR(set(kRoot, {0, {1, 2}}), kInvalidArgument, "needs 3 numbers in a value, not 2");
  EXPECT_ERROR(set(kRoot, {0, {1, NAN, 3}}), kInvalidArgument, "NaN");
  EXPECT_ERROR(set(kRoot, {NAN}), kInvalidArgument, "not a usable time");
  EXPECT_ERROR(set({"Arm", v1::CHANNEL_ROTATION}, {0, {0, 0, 0, 0}}), kInvalidArgument, "all zeros");
  EXPECT_ERROR(set({.joint = "Arm", .layer = "fix"}, {}), kInvalidArgument, "no key layer named \"fix\"");
  EXPECT_ERROR(set({.joint = "Arm", .curve = "Smile"}, {}), kInvalidArgument, "Give the curve alone");
  EXPECT_ERROR(RemoveKeys(clip(), skeleton(), kRoot, 0.7, 0.7), kInvalidArgument, "The nearest is at 1 s");
  EXPECT_ERROR(RemoveKeys(clip(), skeleton(), kRoot, 1, 0), kInvalidArgument, "not after the end");
  EXPECT_ERROR(RemoveTracks(clip(), skeleton(), {"Hand"}), kInvalidArgument, "joint \"Hand\" has no keys");
  EXPECT_ERROR(RemoveTracks(clip(), skeleton(), kSmile), kInvalidArgument, "no curve named \"Smile\"");
  Keep(SetKey(clip(), skeleton(), {"Hand"}, {}));
  EXPECT_ERROR(MoveTracks(clip(), skeleton(), {"Arm"}, "Hand"), kInvalidArgument, "has keys already");
  clip() = {.compressed = std::make_shared<const std::string>("cooked")};
  EXPECT_ERROR(set(kRoot, {}), kFailedPrecondition, "compressed");
  EXPECT_ERROR(AddEvent(clip(), {"step"}), kFailedPrecondition, "compressed");
  EXPECT_ERROR(AddLayer(clip(), "fix"), kFailedPrecondition, "compressed");
}

TEST_F(KeyEdit, KeyframesFollowKeysAndEventsAndKeepTheirOwnData) {
  std::vector<Keyframe> keyframes = {{.time = 0, .poses = {Slide("Root", 0)}},
                                     {.time = 0.5, .poses = {Slide("Root", 1)}},
                                     {.time = 0.7, .poses = {Slide("Root", 2)}, .opaque = "tags"},
                                     {.time = 1, .poses = {Slide("Root", 3)}}};
  keyframes[1].poses[0].weight = 0.5;
  bundle_ = Must(FromKeyframes(keyframes));
  Keep(MoveKeys(clip(), skeleton(), {"Root"}, 0.5, 0.5, -0.3));
  Keep(RemoveKeys(clip(), skeleton(), {"Root"}, 0.7, 0.7));
  Keep(AddEvent(clip(), {.name = "Hit", .time = 0.9, .names_keyframe = true}));
  EXPECT_THAT(KeyframeTimes(clip()), ElementsAre(0, 0.2, 0.7, 0.9, 1));
  keyframes = Must(ToKeyframes(clip(), skeleton()));
  ASSERT_EQ(keyframes.size(), 5);
  EXPECT_EQ(keyframes[1].poses.at(0).weight, 0.5);
  EXPECT_EQ(keyframes[2].opaque, "tags");
  EXPECT_THAT(keyframes[2].poses, IsEmpty());
  EXPECT_EQ(keyframes[3].name, "Hit");
  Keep(MoveEvent(clip(), 0, 0.8));
  EXPECT_THAT(KeyframeTimes(clip()), ElementsAre(0, 0.2, 0.7, 0.8, 1));
}

TEST_F(KeyEdit, EventsStayInOrderAndWithinTheClip) {
  Keep(AddEvent(clip(), {"step", 0.8}));
  Keep(AddEvent(clip(), {.name = "trail", .time = 0.2, .duration = 0.5}));
  Keep(AddEvent(clip(), {.name = "step", .time = 0.2, .sync_marker = true}));
  EXPECT_THAT(Must(FindEvents(clip(), "step")), ElementsAre(1, 2));
  EXPECT_THAT(Must(FindEvents(clip(), "step", 0.8)), ElementsAre(2));
  Keep(MoveEvent(clip(), 0, 0.5));
  Keep(RemoveEvents(clip(), {2}));
  EXPECT_THAT(clip().events, ElementsAre(Event{.name = "step", .time = 0.2, .sync_marker = true},
                                         Event{.name = "trail", .time = 0.5, .duration = 0.5}));
  EXPECT_ERROR(MoveEvent(clip(), 1, 0.6), kInvalidArgument, "would end at 1.1 s");
  EXPECT_ERROR(MoveEvent(clip(), 2, 0), kInvalidArgument, "there is no event 2");
  EXPECT_ERROR(AddEvent(clip(), {"late", 12}), kInvalidArgument, "Give a time from 0 to 1 s");
  EXPECT_ERROR(AddEvent(clip(), {.name = "sync", .duration = 0.1, .sync_marker = true}), kInvalidArgument, "has none");
  EXPECT_ERROR(FindEvents(clip(), "stpe"), kInvalidArgument, "The nearest is \"step\"");
  EXPECT_ERROR(FindEvents(clip(), "step", 0.3), kInvalidArgument, "The nearest is at 0.2 s");
}

TEST_F(KeyEdit, AttributesAreReplacedMovedAndRemovedByName) {
  const auto set = [&](const std::string& joint, double number) {
    v1::JointAttribute attribute;
    attribute.set_joint(joint);
    attribute.set_name("mass");
    attribute.set_number(number);
    Keep(SetAttribute(clip(), skeleton(), attribute));
  };
  set("Root", 1);
  set("Hand", 2);
  set("Root", 3);
  EXPECT_ERROR(MoveAttribute(clip(), skeleton(), "Root", "mass", "Hand"), kInvalidArgument, "already");
  Keep(MoveAttribute(clip(), skeleton(), "Root", "mass", "Arm"));
  Keep(RemoveAttribute(clip(), skeleton(), "Hand", "mass"));
  ASSERT_EQ(clip().attributes.size(), 1);
  EXPECT_EQ(clip().attributes[0].joint(), "Arm");
  EXPECT_EQ(clip().attributes[0].number(), 3);
  EXPECT_ERROR(RemoveAttribute(clip(), skeleton(), "Arm", "mas"), kInvalidArgument, "The nearest is \"mass\"");
}

class LayerEdit : public EditFixture {
 protected:
  LayerEdit() { Keep(AddLayer(clip(), "fix")); }
};

TEST_F(LayerEdit, OneKeyedPoseOffsetsTheWholeClipInTheJointsOwnAxes) {
  const Clip plain = clip();
  // At 1 s the arm has turned 90 degrees, so 1 m along its parent's Y is along its own X.
  Keep(KeyPoseOnLayer(clip(), skeleton(), "fix", "Arm", 1, {{0, 2, 0}, Turn(180)}));
  EXPECT_EQ(clip().tracks, plain.tracks);
  EXPECT_THAT(At("Hand", 1), IsAt(1, 1, 0));
  EXPECT_THAT(At("Arm", 0), IsAt(1, 1, 0));
  EXPECT_THAT(At("Hand", 0), IsAt(0, 1, 0));
  Keep(MuteLayer(clip(), "fix", true));
  EXPECT_THAT(At("Hand", 0), IsAt(0, 2, 0));
  EXPECT_ERROR(KeyPoseOnLayer(clip(), skeleton(), "fix", "Arm", 1, {}), kInvalidArgument, "is muted");
  Keep(RemoveLayer(clip(), "fix"));
  EXPECT_THAT(clip().layers, IsEmpty());
}

TEST_F(LayerEdit, APoseKeyedUnderAnotherLayerIsStillThePoseThatShows) {
  Keep(AddLayer(clip(), "top"));
  Keep(KeyPoseOnLayer(clip(), skeleton(), "top", "Arm", 0, {{1, 2, 3}, Turn(40, {1, 0, 0}), {2, 2, 2}}));
  Keep(KeyPoseOnLayer(clip(), skeleton(), "fix", "Arm", 0.5, {{0, 3, 0}, Turn(-90), {4, 4, 4}}));
  EXPECT_THAT(At("Hand", 0.5), IsAt(4.5, 3, 0));
  EXPECT_NEAR(Must(JointPoseAt(clip(), skeleton(), "Arm", 0.5)).translation.y, 3, 1e-5);
  EXPECT_ERROR(AddLayer(clip(), "top"), kInvalidArgument, "already");
}

TEST_F(LayerEdit, ItsKeysAreEditedLikeTheClipsOwn) {
  const TrackChoice offset{"Root", v1::CHANNEL_TRANSLATION, "", "fix"};
  Keep(SetKey(clip(), skeleton(), offset, {0}));
  Keep(SetKey(clip(), skeleton(), offset, {0.5, {0, 0, 2}}));
  Keep(MoveKeys(clip(), skeleton(), {.layer = "fix"}, 0.5, 0.5, 0.5));
  EXPECT_THAT(At("Root", 0.5), IsAt(0.5, 0, 1));
  Keep(RemoveKeys(clip(), skeleton(), offset, 0, 1));
  EXPECT_THAT(At("Root", 0.5), IsAt(0.5, 0, 0));
}

TEST_F(LayerEdit, BakingLeavesMutedLayersAndUntouchedTracks) {
  const TrackPtr root = clip().tracks[kRootMove];
  Keep(KeyPoseOnLayer(clip(), skeleton(), "fix", "Arm", 0, {{0, 1, 0}, Turn(90)}));
  Keep(AddLayer(clip(), "idea"));
  Keep(SetKey(clip(), skeleton(), {"Root", v1::CHANNEL_TRANSLATION, "", "idea"}, {0, {0, 9, 0}}));
  Keep(MuteLayer(clip(), "idea", true));
  Keep(BakeLayers(clip(), skeleton()));
  EXPECT_THAT(clip().layers, ElementsAre(testing::Field(&KeyLayer::name, "idea")));
  EXPECT_EQ(clip().tracks.size(), 2);
  EXPECT_EQ(clip().tracks[kRootMove], root);
  EXPECT_THAT(TimesOf(clip().tracks[kArmTurn]), ElementsAre(0, 1));
  EXPECT_THAT(At("Hand", 1), IsAt(1, 0, 0));
}

TEST(BakeLayers, KeepsAnyMotionWithinItsBound) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Bundle before = RandomBundle(random);
    const Bundle after{.skeleton = before.skeleton, .clip = Must(BakeLayers(*before.clip, before.skeleton))};
    for (int sample = 0; sample <= 211; ++sample) {
      const WorldTransform a = WorldAt(before, "Root", sample / 211.0);
      const WorldTransform b = WorldAt(after, "Root", sample / 211.0);
      ASSERT_LT(glm::distance(a.position, b.position), 1e-4) << trial << " at " << sample;
      ASSERT_GT(std::abs(glm::dot(a.rotation, b.rotation)), std::cos(glm::radians(0.01) / 2))
          << trial << " at " << sample;
    }
  }
}

}  // namespace
}  // namespace keyreel
