#include <cmath>

#include "absl/strings/str_cat.h"
#include "keyreel/edit/bind.h"
#include "keyreel/edit/keyframes.h"
#include "tests/core/edit/motion.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Pose Nested(int levels) {
  Pose pose = Slide("0", 1);
  for (int level = 1; level < levels; ++level) pose = Through(std::to_string(level), std::move(pose));
  return pose;
}

TEST(FromKeyframes, MakesAPlaceholderSkeletonFromThePoses) {
  const Bundle bundle = Must(FromKeyframes({{.time = 1, .poses = {Through("Root", Slide("Leg", 1)), Slide("Prop", 1)}},
                                            {.time = 0, .poses = {Through("Root", Slide("Arm", 1))}}}));
  EXPECT_EQ(bundle.skeleton, (Skeleton{.joints = {{"Root"}, {"Arm", 0}, {"Leg", 0}, {"Prop"}}, .placeholder = true}));
  EXPECT_EQ(bundle.clip->length, 1);
}

TEST(FromKeyframes, MakesAValidEmptyClipFromNoKeyframes) {
  const Bundle bundle = Must(FromKeyframes({}));
  EXPECT_OK(Validate(bundle));
  EXPECT_TRUE(IsEmpty(*bundle.clip));
}

TEST(FromKeyframes, AppliesADeltaInTheJointsOwnFrame) {
  const Skeleton rig = BentSkeleton();
  Pose arm = Slide("Arm", 1);
  arm.delta.rotation = Turn(90, {1, 0, 0});
  const Bundle bundle = Must(FromKeyframes({{.poses = {arm}}}, &rig));
  // Arm rests 1 m up, at twice the size, with its X pointing up.
  EXPECT_LT(glm::distance(PositionAt(bundle, "Arm", 0), glm::dvec3(0, 3, 0)), 1e-6);
  EXPECT_LT(glm::distance(PositionAt(bundle, "Hand", 0), glm::dvec3(0, 3, 2)), 1e-6);
}

TEST(FromKeyframes, GivesTheSameClipWithARigAsBindingLaterDoes) {
  const Skeleton rig = BentSkeleton();
  Pose hand{.name = "Hand", .delta = {.translation = {1, 2, 3}, .rotation = Turn(40), .scale = {1, 2, 1}}};
  const std::vector<Keyframe> keyframes = {{.poses = {Through("Root", Slide("Arm", 1))}},
                                           {.time = 1, .poses = {Through("Root", Through("Arm", hand))}}};
  const Bundle loose = Must(FromKeyframes(keyframes));
  const Bundle bound{.skeleton = rig, .clip = Must(Bind(*loose.clip, loose.skeleton, rig))};
  EXPECT_EQ(Difference(Must(FromKeyframes(keyframes, &rig)), bound), "");
}

TEST(FromKeyframes, InterpolatesEachJointBetweenItsOwnKeys) {
  Pose idle = Slide("A", 0);
  idle.weight = 0;
  const Bundle bundle = Must(FromKeyframes({{.time = -1, .poses = {Slide("A", 0)}},
                                            {.time = 1, .poses = {idle, Slide("B", 5)}},
                                            {.time = 3, .poses = {Slide("A", 8)}}}));
  EXPECT_EQ(PositionAt(bundle, "A", 0).x, 2);
  EXPECT_EQ(PositionAt(bundle, "A", 1).x, 4);
  EXPECT_EQ(PositionAt(bundle, "B", 0.5).x, 0);
  EXPECT_EQ(PositionAt(bundle, "B", 3).x, 5);
}

TEST(FromKeyframes, KeepsFewKeysForChannelsThatStayAtRest) {
  const Bundle bundle = Must(FromKeyframes({{.poses = {Slide("Moves", 0), Slide("Still", 0)}},
                                            {.time = 1, .poses = {Slide("Moves", 1), Slide("Still", 0)}}}));
  std::vector<std::string> tracks;
  for (const auto& [target, track] : bundle.clip->tracks) {
    tracks.push_back(absl::StrCat(target.joint, " ", ChannelName(target.channel), " ", track->size()));
  }
  EXPECT_THAT(tracks,
              ElementsAre("Moves translation 2", "Moves rotation 1", "Still translation 1", "Still rotation 2"));
}

TEST(FromKeyframes, MakesEventsOfMarkersAndOfNamesOtherThanKeyframe) {
  const Bundle bundle =
      Must(FromKeyframes({{.time = 2, .name = "Land"},
                          {.time = 1, .name = "Keyframe", .markers = {{"Step", "left"}, {"Step", "right"}}}}));
  EXPECT_THAT(bundle.clip->events,
              ElementsAre(Event{"Step", 1, "left"}, Event{"Step", 1, "right"}, Event{"Land", 2, "", true}));
}

TEST(FromKeyframes, NamesEveryDuplicatePart) {
  const std::vector<Keyframe> keyframes = {
      {.time = 0, .poses = {Slide("Twin", 1), Slide("Twin", 2), Through("Left", Slide("Hand", 1))}},
      {.time = 1, .poses = {Through("Right", Slide("Hand", 1)), Through("Loop", Slide("Loop", 1))}}};
  const Skeleton rig = ArmSkeleton();
  for (const Skeleton* maybe_rig : std::vector<const Skeleton*>{nullptr, &rig}) {
    EXPECT_ERROR(FromKeyframes(keyframes, maybe_rig), kInvalidArgument, R"(names: "Hand", "Loop" and "Twin".)");
  }
}

TEST(FromKeyframes, LetsPosesStartBelowARigsTopAndSkipLevels) {
  const Skeleton rig = ArmSkeleton();
  const std::vector<Keyframe> keyframes = {{.time = 0, .poses = {Slide("Hand", 1)}},
                                           {.time = 1, .poses = {Through("Root", Slide("Hand", 2))}},
                                           {.time = 2, .poses = {Through("Arm", Slide("Hand", 4))}}};
  std::vector<std::string> warnings;
  EXPECT_EQ(PositionAt(Must(FromKeyframes(keyframes, &rig, &warnings)), "Hand", 1.5), glm::dvec3(3, 2, 0));
  EXPECT_THAT(warnings, ElementsAre());
  EXPECT_ERROR(FromKeyframes(keyframes), kInvalidArgument, R"("Hand")");
}

TEST(FromKeyframes, WarnsOfWhatItLeavesOutOrFindsOutOfPlace) {
  const Skeleton rig = ArmSkeleton();
  Pose hand = Through("Hand", Slide("Arm", 1));
  hand.delta.translation.x = 9;
  std::vector<std::string> warnings;
  const Bundle bundle = Must(FromKeyframes({{.poses = {Through("Cart", hand)}}}, &rig, &warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"(the rig lacks "Cart")"), HasSubstr(R"(Poses of "Arm" are under)"),
                                    HasSubstr(R"(deltas of "Hand" were left out)")));
  EXPECT_EQ(PositionAt(bundle, "Hand", 0), glm::dvec3(1, 2, 0));
}

TEST(FromKeyframes, MergesKeyframesAtOneTime) {
  const Bundle apart = Must(FromKeyframes({{.time = 1, .poses = {Through("Root", Slide("Arm", 1))}},
                                           {.time = 1, .name = "Hit", .poses = {Slide("Root", 2)}}}));
  Pose root = Slide("Root", 2);
  root.children = {Slide("Arm", 1)};
  EXPECT_EQ(Difference(apart, Must(FromKeyframes({{.time = 1, .name = "Hit", .poses = {root}}}))), "");
}

TEST(FromKeyframes, RefusesTwoKeysForOneThingAtOneTime) {
  EXPECT_ERROR(FromKeyframes({{.time = 1, .poses = {Slide("Arm", 1)}}, {.time = 1, .poses = {Slide("Arm", 2)}}}),
               kInvalidArgument, R"(the Keyframe at 1 s: Pose "Arm": it is keyed twice)");
  EXPECT_ERROR(FromKeyframes({{.numbers = {{"Jaw", 0}, {"Jaw", 1}}}}), kInvalidArgument, R"("Jaw": it is keyed twice)");
}

TEST(FromKeyframes, RefusesWhatIsNotAKeyAndNamesIt) {
  const auto with = [](const Pose& pose) { return FromKeyframes({{.poses = {pose}}}); };
  EXPECT_ERROR(with(Slide("Arm", NAN)), kInvalidArgument, R"(Pose "Arm": its delta or weight holds NaN)");
  EXPECT_ERROR(with({.name = "Arm", .weight = INFINITY}), kInvalidArgument, "infinity");
  EXPECT_ERROR(with({.name = "Arm", .delta = {.rotation = {0, 0, 0, 0}}}), kInvalidArgument, "all zeros");
  EXPECT_ERROR(with(Slide("Arm", 1, v1::EASING_CUBIC)), kInvalidArgument, "needs tangents");
  EXPECT_ERROR(with(Slide("Arm", 1, static_cast<v1::Easing>(99))), kInvalidArgument, "easing 99");
  EXPECT_ERROR(with(Slide("", 1)), kInvalidArgument, "a Pose has no name");
  EXPECT_ERROR(FromKeyframes({{.time = 0}, {.time = NAN}}), kInvalidArgument, "Keyframe 1 is at nan");
  EXPECT_ERROR(FromKeyframes({{.numbers = {{"Jaw", NAN}}}}), kInvalidArgument, R"(NumberPose "Jaw")");
  EXPECT_ERROR(FromKeyframes({{.markers = {{""}}}}), kInvalidArgument, "event has no name");
  const Skeleton cyclic{.joints = {{"Root", 0}}};
  EXPECT_ERROR(FromKeyframes({}, &cyclic), kInvalidArgument, R"(the rig: joint "Root")");
}

TEST(FromKeyframes, StatesTheLimitOnDepth) {
  EXPECT_OK(FromKeyframes({{.poses = {Nested(kMaxPoseDepth)}}}));
  EXPECT_ERROR(FromKeyframes({{.poses = {Nested(kMaxPoseDepth + 1)}}}), kInvalidArgument, "more than 512 levels");
}

}  // namespace
}  // namespace keyreel
