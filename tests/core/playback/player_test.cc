// A clip's settings in effect.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "keyreel/model/settings.h"
#include "keyreel/playback/world.h"
#include "tests/core/playback/playing.h"

namespace keyreel {
namespace {

float Any(float low, float high) {
  return std::lerp(low, high, static_cast<float>(*rc::gen::resize(100, rc::gen::inRange(0, 1001))) / 1000);
}
glm::vec3 AnyVector(float low, float high) { return {Any(low, high), Any(low, high), Any(low, high)}; }
glm::quat AnyTurn() { return {AnyVector(-3, 3)}; }

Bundle AnyClip() {
  Bundle bundle = Blank();
  for (const char* joint : {"Root", "Arm", "Hand"}) {
    Move(bundle, joint, {AnyVector(-1, 1), AnyVector(-1, 1)});
    Rotate(bundle, joint, {AnyTurn(), AnyTurn()});
    Move(bundle, joint, {AnyVector(0.5, 2), AnyVector(0.5, 2)}, v1::CHANNEL_SCALE);
  }
  return bundle;
}

TEST(Interpolation, StepHoldsTheEarlierKey) {
  EXPECT_FLOAT_EQ(Reach(Playing(Ramp(2, 6)).Sample(0.75)), 5);
  Player stepped = Playing(With(Ramp(2, 6), "interpolation: INTERPOLATION_STEP"));
  EXPECT_EQ(Reach(stepped.Sample(0.75)), 2);
  EXPECT_EQ(Reach(stepped.Sample(1)), 6);
}

TEST(RateScale, MultipliesTheSpeedAndLeavesTheLength) {
  Player player = Playing(With(Ramp(0, 4, 4), "rate_scale: 2"));
  player.set_speed(1.5);
  player.Advance(0.5);
  EXPECT_FLOAT_EQ(Reach(player), 1.5);
  EXPECT_EQ(player.length(), 4);
  Player backwards = Playing(With(Ramp(0, 4, 4), "rate_scale: -1"));
  backwards.Advance(1);
  EXPECT_FLOAT_EQ(Reach(backwards), 3);
}

TEST(Loop, WrapsWithoutBlendingAndOtherwiseClamps) {
  Player looping = Playing(With(Ramp(0, 1), "loop: true"));
  EXPECT_EQ(looping.Advance(3.25).loops, 3);
  EXPECT_FLOAT_EQ(Reach(looping), 0.25);
  EXPECT_EQ(looping.Advance(-0.5).loops, 1);
  EXPECT_FLOAT_EQ(Reach(looping), 0.75);
  EXPECT_FALSE(looping.finished());
  Player once = Playing(Ramp(0, 1));
  once.Advance(3.25);
  EXPECT_EQ(Reach(once), 1);
  EXPECT_TRUE(once.finished());
}

TEST(KeyLayers, PlayUnlessTheyAreMuted) {
  Bundle bundle = Ramp(1, 1);
  bundle.clip->layers = {{"lift", false, {{{"Hand", v1::CHANNEL_TRANSLATION}, MakeTrack(3, {0}, {2, 0, 0})}}}};
  EXPECT_FLOAT_EQ(Reach(Playing(bundle).Sample(0.5)), 3);
  bundle.clip->layers[0].muted = true;
  EXPECT_FLOAT_EQ(Reach(Playing(bundle).Sample(0.5)), 1);
}

TEST(Additive, TurnsBeforeThePoseThatItIsAddedTo) {
  Bundle bundle = Blank();
  Rotate(bundle, "Arm", {About(kZ, 90)});
  LocalPose pose(3);
  pose.Set(kArm, {.rotation = About(kX, 90)});
  Playing(With(bundle, "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE")).ApplyOver(1, pose);
  EXPECT_TURN(pose.Get(kArm).rotation, glm::quat(0.5, 0.5, 0.5, 0.5));
}

TEST(Additive, InMeshSpaceTurnsAboutTheCharactersAxes) {
  Bundle bundle = Blank();
  Rotate(bundle, "Arm", {About(kZ, 90)});
  LocalPose pose(3);
  pose.Set(kRoot, {.rotation = About(kX, 90)});
  Playing(With(bundle, "additive_anim_type: ADDITIVE_TYPE_MESH_SPACE")).ApplyOver(1, pose);
  // The root has turned its own Y onto the character's Z.
  EXPECT_TURN(pose.Get(kArm).rotation, About(kY, 90));
  EXPECT_TURN(pose.Get(kHand).rotation, About(kY, 0));
}

TEST(Additive, TakesEachOfItsFourBases) {
  const auto difference = [](const std::string& base) {
    Player player =
        Playing(With(Ramp(10, 20), "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE " + base, {{"base", Ramp(0, 8, 4)}}));
    player.Seek(0.5);
    EXPECT_FLOAT_EQ(Reach(player.EvaluateAbsolute()), 15);
    return Reach(player);
  };
  EXPECT_FLOAT_EQ(difference("ref_pose_type: BASE_POSE_REF_POSE"), 15);
  EXPECT_FLOAT_EQ(difference("ref_pose_type: BASE_POSE_ANIM_SCALED ref_pose_seq $base"), 15 - 4);
  EXPECT_FLOAT_EQ(difference("ref_pose_type: BASE_POSE_ANIM_FRAME ref_pose_seq $base ref_frame_index: 5"), 15 - 1);
  EXPECT_FLOAT_EQ(difference("ref_pose_type: BASE_POSE_ANIM_FRAME ref_pose_seq $base ref_frame_index: 999"), 15 - 8);
  EXPECT_FLOAT_EQ(difference("ref_pose_type: BASE_POSE_LOCAL_ANIM_FRAME ref_frame_index: 2"), 15 - 12);
  EXPECT_FLOAT_EQ(difference("ref_pose_type: BASE_POSE_LOCAL_ANIM_FRAME ref_frame_index: -3"), 15 - 10);
}

TEST(Additive, WeightsScaleByItsRatioAndCurvesByTheirDifference) {
  Bundle bundle = Blank();
  Move(bundle, "Arm", {{2, 2, 0}, {6, 2, 5}}, v1::CHANNEL_SCALE);
  bundle.clip->curves["jaw"] = MakeTrack(1, {0, 1}, {0.25, 1});
  Player player =
      Playing(With(bundle, "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE ref_pose_type: BASE_POSE_LOCAL_ANIM_FRAME"));
  player.Seek(1);
  LocalPose pose(3);
  pose.Set(kArm, {.scale = {5, 5, 4}});
  EXPECT_FLOAT_EQ(player.ApplyOver(0.5, pose).curves[0], 0.75);
  EXPECT_AT(pose.Get(kArm).scale, 5 * (1 + 0.5 * 2), 5, 4 * (1 - 0.5));
}

RC_GTEST_PROP(Additive, OverItsOwnBaseIsTheOriginal, (bool mesh_space)) {
  const Bundle clip = AnyClip();
  const Bundle base = AnyClip();
  const double time = Any(0, 1);
  Player player =
      Playing(With(clip,
                   std::string("ref_pose_type: BASE_POSE_ANIM_SCALED ref_pose_seq $base additive_anim_type: ") +
                       (mesh_space ? "ADDITIVE_TYPE_MESH_SPACE" : "ADDITIVE_TYPE_LOCAL_SPACE"),
                   {{"base", base}}));
  LocalPose pose = Playing(base).Sample(time).pose;
  player.Seek(time);
  player.ApplyOver(1, pose);
  const LocalPose original = Playing(clip).Sample(time).pose;
  for (int joint = 0; joint < 3; ++joint) {
    RC_ASSERT(glm::distance(pose.Get(joint).translation, original.Get(joint).translation) < 1e-5);
    RC_ASSERT(glm::distance(pose.Get(joint).scale, original.Get(joint).scale) < 1e-5);
    RC_ASSERT(std::abs(glm::dot(pose.Get(joint).rotation, original.Get(joint).rotation)) > 1 - 1e-6);
  }
}

// Each second it goes 1 m along its Z, and ends up turned left by a right angle.
Bundle Cornering() {
  Bundle bundle = Walker(1);
  Rotate(bundle, "Root", {About(kY, 0), About(kY, 90)});
  return With(bundle, "loop: true");
}

TEST(RootMotion, AddsOneWholeCycleForEachLoopCrossed) {
  Player player = Playing(Cornering());
  const RootMotion motion = player.Advance(2.5).root_motion;
  EXPECT_AT(motion.position, 1, 0, 0.5);
  EXPECT_TURN(motion.rotation, About(kY, 225));
  EXPECT_AT(player.Evaluate().pose.Get(kRoot).translation, 0, 0, 0);
}

TEST(RootMotion, InReverseUndoesItself) {
  Player player = Playing(Cornering());
  const RootMotion back = player.Advance(-1).root_motion;
  EXPECT_AT(back.position, 1, 0, 0);
  EXPECT_TURN(back.rotation, About(kY, -90));
  const RootMotion further = player.Advance(-2.3).root_motion;
  EXPECT_AT(Then(Then(back, further), player.Advance(3.3).root_motion).position, 0, 0, 0);
}

TEST(RootMotion, TakesNoLongerForAMillionLoops) {
  Bundle bundle = With(Walker(1), "loop: true rate_scale: 1000000");
  bundle.clip->events = {{"step", 0.5}};
  Player player = Playing(bundle);
  const Step& step = player.Advance(1000);
  EXPECT_NEAR(step.root_motion.position.z, 1e9, 1);
  EXPECT_EQ(step.events.size(), 1024);
  EXPECT_TRUE(step.events_lost);
}

RC_GTEST_PROP(RootMotion, SumsTheSameAtAnyStepSize, (bool loop, bool normalized)) {
  Bundle bundle = With(AnyClip(), "enable_root_motion: true root_joint: 'Arm'");
  Move(bundle, "Arm", {glm::vec3(1), glm::vec3(Any(0.9F, 1.1F))}, v1::CHANNEL_SCALE);
  bundle.clip->settings.set_loop(loop);
  bundle.clip->settings.set_use_normalized_root_motion_scale(normalized);
  const double seconds = Any(-6, 6);
  const double start = Any(0, 1);
  Player whole = Playing(bundle);
  Player stepped = Playing(bundle);
  whole.Seek(start);
  stepped.Seek(start);
  const RootMotion once = PlayFor(whole, seconds, 1).motion;
  const RootMotion sum = PlayFor(stepped, seconds, *rc::gen::inRange(2, 200)).motion;
  RC_ASSERT(glm::distance(once.position, sum.position) < 1e-4);
  RC_ASSERT(std::abs(glm::dot(once.rotation, sum.rotation)) > 1 - 1e-9);
}

TEST(RootMotion, IsInTheCharactersSpaceUnderATurnedAndScaledParent) {
  Bundle bundle = Blank();
  bundle.skeleton.joints[kRoot].rest = {.rotation = About(kX, -90), .scale = glm::vec3(0.01F)};
  bundle.skeleton.joints[kArm].rest.translation = {0, 0, 100};
  Move(bundle, "Arm", {{0, 0, 100}, {0, -200, 100}});
  EXPECT_AT(Playing(With(bundle, "enable_root_motion: true")).Advance(1).root_motion.position, 0, 0, 2);
}

TEST(RootMotion, CarriesScaleOnlyIfItIsNotNormalized) {
  Bundle bundle = With(Walker(1), "loop: true");
  Move(bundle, "Root", {glm::vec3(1), glm::vec3(2)}, v1::CHANNEL_SCALE);
  EXPECT_AT(Playing(bundle).Advance(2).root_motion.position, 0, 0, 2);
  const RootMotion growing = Playing(With(bundle, "use_normalized_root_motion_scale: false")).Advance(2).root_motion;
  EXPECT_AT(growing.position, 0, 0, 1 + 2);
  EXPECT_AT(growing.scale, 4, 4, 4);
}

TEST(RootMotion, ComesFromTheBodyRatherThanAFootBesideIt) {
  Bundle bundle = Blank();
  bundle.skeleton = {.joints = {{"Rig"}, {"Foot", 0}, {"Body", 0}, {"Head", 2}}};
  Move(bundle, "Foot", {{0, 0, 0}, {0, 0, 5}});
  Move(bundle, "Body", {{0, 0, 0}, {0, 0, 1}});
  EXPECT_AT(Playing(With(bundle, "enable_root_motion: true")).Advance(1).root_motion.position, 0, 0, 1);
}

TEST(RootLock, HoldsTheRootAtItsRestItsFirstFrameOrZero) {
  Bundle bundle = Blank();
  bundle.skeleton.joints[kRoot].rest.translation = {0, 5, 0};
  Move(bundle, "Root", {{1, 2, 3}, {1, 2, 9}});
  const auto root = [&](const std::string& settings) {
    return Playing(With(bundle, settings)).Sample(0.5).pose.Get(kRoot).translation;
  };
  EXPECT_AT(root("root_motion_root_lock: ROOT_LOCK_ZERO"), 1, 2, 6);
  EXPECT_AT(root("enable_root_motion: true"), 0, 5, 0);
  EXPECT_AT(root("enable_root_motion: true root_motion_root_lock: ROOT_LOCK_ANIM_FIRST_FRAME"), 1, 2, 3);
  EXPECT_AT(root("force_root_lock: true root_motion_root_lock: ROOT_LOCK_ZERO"), 0, 0, 0);
  EXPECT_AT(Playing(With(bundle, "force_root_lock: true")).Advance(1).root_motion.position, 0, 0, 0);
}

class RetargetModes : public testing::Test {
 protected:
  RetargetModes() {
    Move(clip_, "Hand", {{0.5, 1, 0}});
    Rotate(clip_, "Hand", {About(kX, 30)});
    target_.joints[kHand].rest = {{3, 0, 0}, About(kY, 90), {2, 2, 2}};
  }

  Transform On(v1::RetargetMode mode, const std::string& settings = "") {
    target_.settings.clear_retarget_modes();
    target_.settings.add_retarget_modes()->set_name("Hand");
    target_.settings.mutable_retarget_modes(0)->set_value(mode);
    return Playing(With(clip_, settings), {.skeleton = &target_}).Evaluate().pose.Get(kHand);
  }

  Bundle clip_ = Blank();
  Skeleton target_ = ArmSkeleton();
};

TEST_F(RetargetModes, EachFollowsItsFormula) {
  EXPECT_AT(On(v1::RETARGET_MODE_ANIMATION).translation, 0.5, 1, 0);
  EXPECT_AT(On(v1::RETARGET_MODE_SKELETON).translation, 3, 0, 0);
  EXPECT_TURN(On(v1::RETARGET_MODE_SKELETON).rotation, About(kX, 30));
  EXPECT_AT(On(v1::RETARGET_MODE_ANIMATION_SCALED).translation, 1.5, 3, 0);
  EXPECT_AT(On(v1::RETARGET_MODE_ORIENT_AND_SCALE).translation, 3, -1.5, 0);
  const Transform relative = On(v1::RETARGET_MODE_ANIMATION_RELATIVE);
  EXPECT_AT(relative.translation, 3.5, 0, 0);
  EXPECT_TURN(relative.rotation, About(kX, 30) * About(kY, 90));
  EXPECT_AT(relative.scale, 2, 2, 2);
}

TEST_F(RetargetModes, TakeTheNamedPoseAndThenTheSavedOneAsTheSource) {
  clip_.skeleton.settings = Parsed<v1::SkeletonSettings>(
      "retarget_poses { name: 'tall' joints { joint: 'Hand' transform { translation { y: 6 } } } }");
  Skeleton mesh = ArmSkeleton();
  mesh.joints[kHand].rest.translation = {0, 2, 0};
  SetRetargetSourceAsset(Parsed<v1::Reference>("id: 't/mesh'"), mesh, clip_.clip->settings);
  EXPECT_AT(On(v1::RETARGET_MODE_ANIMATION_SCALED, "retarget_source: 'tall'").translation, 0.25, 0.5, 0);
  EXPECT_AT(On(v1::RETARGET_MODE_ANIMATION_SCALED).translation, 0.75, 1.5, 0);
  ClearRetargetSourceAsset(clip_.clip->settings);
  EXPECT_AT(On(v1::RETARGET_MODE_ANIMATION_SCALED).translation, 1.5, 3, 0);
}

TEST_F(RetargetModes, ZeroOrScaleADifferenceAndOtherwiseLeaveIt) {
  const std::string additive = "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE";
  EXPECT_AT(On(v1::RETARGET_MODE_SKELETON, additive).translation, 0, 0, 0);
  EXPECT_AT(On(v1::RETARGET_MODE_ANIMATION_SCALED, additive).translation, 1.5, 0, 0);
  EXPECT_AT(On(v1::RETARGET_MODE_ANIMATION_RELATIVE, additive).translation, 0.5, 0, 0);
  EXPECT_AT(On(v1::RETARGET_MODE_ORIENT_AND_SCALE, additive).translation, 0.5, 0, 0);
}

TEST(Player, PlaysOnJointsInAnotherOrderAndRefusesOtherParents) {
  const Skeleton reordered{.joints = {{"Prop"}, {"Root"}, {"Arm", 1}, {"Hand", 2}}};
  EXPECT_EQ(Playing(Ramp(4, 4), {.skeleton = &reordered}).Evaluate().pose.Get(3).translation.x, 4);
  const Skeleton other{.joints = {{"Root"}, {"Arm", 0}, {"Hand", 0}}};
  EXPECT_ERROR(Player::Create(Ramp(0, 1), {.skeleton = &other}), kFailedPrecondition, "another parent for \"Hand\"");
}

TEST(Player, AppliesAClipWithoutARigToTheCharactersRest) {
  Bundle bundle = Blank();
  bundle.skeleton = {.joints = {{"Root"}, {"Arm", 0}}, .placeholder = true};
  Move(bundle, "Arm", {{2, 0, 0}});
  Skeleton character = ArmSkeleton();
  character.joints[kArm].rest.rotation = About(kZ, 90);
  EXPECT_AT(Playing(bundle, {.skeleton = &character}).Evaluate().pose.Get(kArm).translation, 0, 3, 0);
}

TEST(PreviewPoseAsset, IsDrivenByCurvesOnlyInAPreview) {
  Bundle face = Blank();
  face.clip->curves["point"] = MakeTrack(1, {0, 1}, {0, 1});
  face = With(face, "preview_pose_asset $poses",
              {{"poses", Composed("pose_asset { poses { name: 'point' clip $a } }", {{"a", Ramp(8, 8)}})}});
  EXPECT_FLOAT_EQ(Reach(Playing(face, {.preview = true}).Sample(0.25)), 2);
  EXPECT_EQ(Reach(Playing(face).Sample(0.25)), 0);
}

Bundle Eventful() {
  return Ramp(0, 1, 1,
              {{.name = "start"},
               {.name = "swing", .time = 0.2, .duration = 0.4},
               {.name = "left", .time = 0.3, .sync_marker = true},
               {.name = "peak", .time = 0.5, .names_keyframe = true},
               {.name = "end", .time = 1}});
}

TEST(Events, FireOnceForEachCrossingAtAnyStepSizeEitherWay) {
  const std::string forwards = "start +swing left peak -swing end ";
  const std::string backwards = "end +swing peak left -swing start ";
  for (const int steps : {1, 2, 3, 9, 45, 225, 1000}) {
    Player player = Playing(With(Eventful(), "loop: true"));
    EXPECT_EQ(PlayFor(player, 2.25, steps).events, forwards + forwards + "start +swing") << steps;
    Player reversed = Playing(With(Eventful(), "loop: true rate_scale: -1"));
    EXPECT_EQ(PlayFor(reversed, 2.25, steps).events, backwards + backwards + "end") << steps;
    Player once = Playing(Eventful());
    EXPECT_EQ(PlayFor(once, 2.25, steps).events + " ", forwards) << steps;
  }
}

TEST(Events, SayHowFarThroughTheStepTheyCame) {
  Player player = Playing(With(Ramp(0, 1, 1, {{"step", 0.5}}), "loop: true"));
  const Step& step = player.Advance(4);
  ASSERT_EQ(step.events.size(), 4);
  for (int loop = 0; loop < 4; ++loop) EXPECT_NEAR(step.events[loop].fraction, (loop + 0.5) / 4, 1e-9);
}

TEST(Events, AreNotRepeatedByTurningRoundOnThem) {
  Player player = Playing(Eventful());
  EXPECT_EQ(Fired(player.Advance(0.2)), "start +swing");
  EXPECT_EQ(Fired(player.Advance(-0.1)), "-swing");
  player.Seek(0.5);
  EXPECT_EQ(Fired(player.Advance(0)), "peak +swing");
  EXPECT_EQ(Fired(player.Advance(-0.1)), "");
}

TEST(Events, AStateEndsWhenItIsLeftByASeekAnInterruptionOrTheEnd) {
  Player player = Playing(Ramp(0, 1, 1, {{.name = "hold", .time = 0.5, .duration = 9}}));
  EXPECT_EQ(Fired(player.Advance(0.6)), "+hold");
  player.Seek(0.1);
  EXPECT_EQ(Fired(player.Advance(0.1)), "-hold");
  EXPECT_EQ(Fired(player.Advance(0.4)), "+hold");
  EXPECT_EQ(Fired(player.Interrupt()), "-hold");
  EXPECT_EQ(Fired(player.Advance(1)), "+hold -hold");
  EXPECT_EQ(Fired(player.Advance(1)), "");
}

TEST(Events, AreSilentBelowTheirWeight) {
  Player player = Playing(With(Ramp(0, 1, 1, {{.name = "thud", .time = 0.5, .min_weight = 0.5}}), "loop: true"));
  EXPECT_EQ(Fired(player.Advance(1, 0.4F)), "");
  EXPECT_EQ(Fired(player.Advance(1, 0.5F)), "thud");
}

TEST(Player, PlaysZeroLengthOneKeyAndNoTracks) {
  Bundle empty = Blank();
  empty.clip->length = 0;
  empty.clip->events = {{"only"}};
  for (const Bundle& bundle : {empty, Ramp(3, 3, 0, {{"only"}})}) {
    const NamedParts parts = {{"a", With(bundle, "loop: true enable_root_motion: true")}, {"b", Ramp(1, 1, 0)}};
    for (const Bundle& asset :
         {parts.at("a"),
          With(bundle,
               "additive_anim_type: ADDITIVE_TYPE_MESH_SPACE ref_pose_type: BASE_POSE_ANIM_SCALED ref_pose_seq $b",
               parts),
          Composed("settings { loop: true } composite { segments { clip $a } segments { clip $b loops: 3 } }", parts),
          Composed("montage { slots { segments { clip $a } } sections { name: 's' next: 's' } }", parts),
          Composed("settings { loop: true } blend_space { axes { min: -1 } samples { clip $a x: -0.5 } samples { clip "
                   "$b x: 1 } }",
                   parts)}) {
      Player player = Playing(asset);
      const Played run = PlayFor(player, 3, 3);
      EXPECT_EQ(run.events, "only");
      EXPECT_AT(run.motion.position, 0, 0, 0);
      EXPECT_TRUE(std::isfinite(Reach(player.Sample(1))));
      EXPECT_EQ(player.time(), 0);
    }
  }
}

TEST(Player, ReadsANumberThatIsNotFiniteAsZero) {
  Player player = Playing(With(Walker(1), "loop: true"));
  player.Advance(0.25);
  EXPECT_AT(player.Advance(NAN).root_motion.position, 0, 0, 0);
  player.set_speed(INFINITY);
  player.Advance(1);
  EXPECT_EQ(player.time(), 0.25);
}

}  // namespace
}  // namespace keyreel
