#include "keyreel/edit/bind.h"

#include "keyreel/model/limits.h"
#include "tests/core/edit/motion.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

Skeleton Placeholder() {
  return {.joints = {{"Root", Joint::kNoParent}, {"Arm", 0}, {"Hand", 1}}, .placeholder = true};
}

Bundle BindTo(const Bundle& bundle, const Skeleton& to) {
  return {.skeleton = to, .clip = Must(Bind(*bundle.clip, bundle.skeleton, to))};
}

TEST(CheckFit, AllowsMoreJointsInAnotherOrder) {
  const Skeleton larger{.joints = {{"Prop"}, {"Root"}, {"Leg", 1}, {"Arm", 1}, {"Hand", 3}}};
  EXPECT_OK(CheckFit(ArmSkeleton(), larger));
  EXPECT_ERROR(CheckFit(larger, ArmSkeleton()), kFailedPrecondition, R"(lacks "Leg" and "Prop")");
}

TEST(CheckFit, NamesJointsWithAnotherParentOrScaleInheritance) {
  Skeleton other = ArmSkeleton();
  other.joints[1].scale_inheritance = v1::SCALE_INHERITANCE_IGNORE_PARENT;
  EXPECT_ERROR(CheckFit(ArmSkeleton(), other), kFailedPrecondition, R"(scale in another way at "Arm")");
  EXPECT_OK(CheckFit(Placeholder(), other));
  other.joints[2].parent = 0;
  EXPECT_ERROR(CheckFit(Placeholder(), other), kFailedPrecondition, R"(another parent for "Hand")");
}

TEST(CheckFit, NeverPutsARigOnAPlaceholder) {
  EXPECT_ERROR(Bind(Clip{}, ArmSkeleton(), Placeholder()), kFailedPrecondition, "no rest pose");
  EXPECT_OK(CheckFit(Placeholder(), Placeholder()));
}

TEST(SameRest, AllowsAHundredthOfACentimetreAndOfADegree) {
  const auto same_with_hand = [](const Transform& rest) {
    Skeleton other = ArmSkeleton();
    other.joints[2].rest = rest;
    return SameRest(ArmSkeleton(), other);
  };
  EXPECT_TRUE(same_with_hand({.translation = {0.00009, 1, 0}}));
  EXPECT_FALSE(same_with_hand({.translation = {0.00011, 1, 0}}));
  EXPECT_TRUE(same_with_hand({.translation = {0, 1, 0}, .rotation = -Turn(0.009F)}));
  EXPECT_FALSE(same_with_hand({.translation = {0, 1, 0}, .rotation = Turn(0.011F)}));
  EXPECT_FALSE(same_with_hand({.translation = {0, 1, 0}, .scale = {1, -1, 1}}));
}

TEST(SameRest, MeasuresInWorldSpace) {
  Skeleton centimetres = ArmSkeleton();
  centimetres.joints[0].rest.scale = glm::vec3(0.01F);
  Skeleton other = centimetres;
  other.joints[2].rest.translation.x = 0.009F;
  EXPECT_TRUE(SameRest(centimetres, other));
}

TEST(RestTracks, HoldOnlyTheChannelsThatDiffer) {
  const std::map<TrackTarget, TrackPtr> tracks = RestTracks(ArmSkeleton(), BentSkeleton());
  ASSERT_THAT(tracks,
              ElementsAre(Key(TrackTarget{"Arm", v1::CHANNEL_ROTATION}), Key(TrackTarget{"Arm", v1::CHANNEL_SCALE}),
                          Key(TrackTarget{"Hand", v1::CHANNEL_ROTATION})));
  EXPECT_THAT(tracks.at({"Arm", v1::CHANNEL_SCALE})->keys().values, ElementsAre(1, 1, 1));
  EXPECT_THAT(RestTracks(Placeholder(), BentSkeleton()), IsEmpty());
}

TEST(Bind, KeepsTheMotionOnAnotherRestAndSharesTheTracks) {
  const Bundle wave = WaveBundle();
  const Bundle bound = BindTo(wave, BentSkeleton());
  EXPECT_EQ(MotionGap(wave, bound), 0);
  EXPECT_EQ(bound.clip->tracks.at({"Arm", v1::CHANNEL_ROTATION}), wave.clip->tracks.at({"Arm", v1::CHANNEL_ROTATION}));
  EXPECT_EQ(Difference(wave, BindTo(wave, ArmSkeleton())), "");
}

TEST(Bind, KeepsTheOldRestUntilALateTrackStarts) {
  Bundle wave = WaveBundle();
  wave.clip->tracks_start_at_first_key = true;
  wave.clip->tracks[{"Arm", v1::CHANNEL_SCALE}] = Must(Track::Create(
      kVectorWidth,
      {KeyTimes::Listed({0.5, 1}), {3, 3, 3, 4, 4, 4}, {v1::EASING_CUBIC}, {1, 2, 3, 4, 5, 6}, {6, 5, 4, 3, 2, 1}}));
  const Bundle bound = BindTo(wave, BentSkeleton());
  EXPECT_EQ(MotionGap(wave, bound, 100), 0);
}

TEST(Bind, SaysSoWhenALateTrackHasNoRoomForTheOldRest) {
  Clip clip{.length = 1, .tracks_start_at_first_key = true};
  clip.tracks[{"Arm", v1::CHANNEL_SCALE}] = Must(Track::Create(
      kVectorWidth, {KeyTimes::Regular(kMaxKeysPerTrack, {}, 0.5), std::vector<float>(kMaxKeysPerTrack * 3, 1)}));
  EXPECT_ERROR(Bind(clip, ArmSkeleton(), BentSkeleton()), kFailedPrecondition, R"(scale of joint "Arm" starts late)");
}

TEST(Bind, AppliesAPlaceholdersKeysAndTangentsToTheRest) {
  Bundle deltas{.skeleton = Placeholder(), .clip = Clip{.length = 1}};
  // x = t^2.
  deltas.clip->tracks[{"Arm", v1::CHANNEL_TRANSLATION}] = Must(Track::Create(
      kVectorWidth,
      {KeyTimes::Listed({0, 1}), {0, 0, 0, 1, 0, 0}, {v1::EASING_CUBIC}, {0, 0, 0, 2, 0, 0}, {0, 0, 0, 2, 0, 0}}));
  const Bundle bound = BindTo(deltas, BentSkeleton());
  // Arm rests 1 m up, at twice the size, with its X pointing up.
  EXPECT_LT(glm::distance(PositionAt(bound, "Arm", 0.5), glm::dvec3(0, 1.5, 0)), 1e-6);
  EXPECT_LT(glm::distance(PositionAt(bound, "Hand", 1), glm::dvec3(-2, 3, 0)), 1e-6);
}

TEST(Bind, HandlesTheLongestChain) {
  Skeleton chain;
  for (int joint = 0; joint < static_cast<int>(kMaxJoints); ++joint) {
    chain.joints.push_back({std::to_string(joint), joint - 1});
  }
  Skeleton longer = chain;
  longer.joints.back().rest.translation.y = 1;
  EXPECT_FALSE(SameRest(chain, longer));
  EXPECT_EQ(Must(Bind(Clip{}, chain, longer)).tracks.size(), 1U);
}

}  // namespace
}  // namespace keyreel
