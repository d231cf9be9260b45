#include "core/edit/key_sets.h"

#include <cmath>

#include "core/edit/posing.h"
#include "core/edit/skeleton_edits.h"
#include "tests/core/edit/edit_fixture.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

const TrackId kSmile{{"Smile"}};

class KeySets : public EditFixture {
 protected:
  KeySets() { clip().curves["Smile"] = MakeTrack(1, {0, 0.2, 0.4, 1}, {0, 1, 2, 0}); }

  KeySet Apply(absl::StatusOr<KeyEdit> edit) {
    Keep(Must(edit).clip);
    return edit->keys;
  }
  const Track& smile() { return *clip().curves.at("Smile"); }
};

TEST_F(KeySets, RunsThatTouchAreJoined) {
  KeySet keys;
  for (const KeyRun run : {KeyRun{6, 8}, {0, 2}, {3, 3}, {2, 4}, {7, 9}}) AddKeys(kSmile, run, keys);
  EXPECT_THAT(keys[kSmile], ElementsAre(KeyRun{0, 4}, KeyRun{6, 9}));
  EXPECT_EQ(CountKeys(keys), 7);
  EXPECT_TRUE(HasKey(keys, kSmile, 3));
  EXPECT_FALSE(HasKey(keys, kSmile, 4));
  EXPECT_EQ(KeysBetween(smile(), 0.2, 0.4), (KeyRun{1, 3}));
}

TEST_F(KeySets, AShiftedKeyReplacesTheOneThatItLandsOnAndLengthensTheClip) {
  const TrackPtr arm = clip().tracks[kArmTurn];
  const KeySet moved = Apply(ShiftKeys(clip(), skeleton(), {{kSmile, {{1, 3}}}}, 0.8));
  EXPECT_THAT(smile().keys().values, ElementsAre(0, 1, 2));
  EXPECT_DOUBLE_EQ(clip().length, 1.2);
  EXPECT_THAT(moved.at(kSmile), ElementsAre(KeyRun{1, 3}));
  EXPECT_EQ(clip().tracks[kArmTurn], arm);
  EXPECT_ERROR(ShiftKeys(clip(), skeleton(), {{kSmile, {{3, 4}}}}, 0.1), kInvalidArgument, "Choose them again");
}

TEST_F(KeySets, CubicKeysAreSmoothOnASlopeAndFlatAtAPeak) {
  Apply(EaseKeys(clip(), skeleton(), {{kSmile, {{0, 4}}}}, v1::EASING_CUBIC));
  EXPECT_THAT(smile().keys().out_tangents, Pointwise(FloatNear(1e-5F), {0.F, 5.F, 0.F, 0.F}));
}

TEST_F(KeySets, CopiesKeepTheirSpacingAndATrackGoesWithItsLastKey) {
  const CopiedKeys copied = Must(CopyKeys(clip(), {{kSmile, {{1, 3}}}}));
  Apply(DeleteKeys(clip(), skeleton(), {{kSmile, {{0, 4}}}}));
  EXPECT_TRUE(clip().curves.empty());
  Apply(PasteKeys(clip(), skeleton(), copied, 0.5));
  EXPECT_THAT(TimesOf(clip().curves["Smile"]), ElementsAre(0.5, testing::DoubleEq(0.7)));
}

TEST_F(KeySets, ARotationIsPlottedThroughItsKeysAndKeepsUnitLength) {
  const TrackPtr flipped = MakeTrack(4, {0, 1, 2}, {0, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0, 1});
  EXPECT_FLOAT_EQ(PlottedValue(*flipped, 0.5, false)[3], 1);
  EXPECT_FLOAT_EQ(PlottedValue(*flipped, 1.5, false)[3], -1);
  EXPECT_THAT(WithPart({0, 0, 0, 1}, 4, 0, 0.6F), Pointwise(FloatNear(1e-6F), {0.6F, 0.F, 0.F, 0.8F}));
  EXPECT_THAT(WithPart({1, 2, 3, 0}, 3, 1, 7), ElementsAre(1, 7, 3, 0));
}

using Posing = EditFixture;

TEST_F(Posing, AKeyedPosePlaysTheSameFromALayerOrTheOwnTracks) {
  for (const char* layer : {"", "Fix"}) {
    bundle_ = WaveBundle();
    // Arm is at 45 degrees then, so another 45 lays it flat.
    Keep(KeyPose(clip(), skeleton(), {{"Arm", {.rotation = Turn(45)}}}, layer, 0.5));
    EXPECT_THAT(At("Hand", 0.5), IsAt(-0.5, 1, 0)) << layer;
  }
}

TEST_F(Posing, AnOffsetTakesOneTransformToAnother) {
  const Transform from{{1, 2, 3}, Turn(30), {2, 2, 2}};
  const Transform to{{0, 1, 5}, Turn(70, {1, 0, 0}), {1, 3, 2}};
  const Transform reached = WithOffset(from, OffsetBetween(from, to));
  EXPECT_THAT(glm::dvec3(reached.translation), IsAt(0, 1, 5));
  EXPECT_THAT(glm::dvec3(reached.scale), IsAt(1, 3, 2));
  EXPECT_NEAR(std::abs(glm::dot(reached.rotation, to.rotation)), 1, 1e-6);
}

TEST(SkeletonEdits, BothSidesSocketsAndModesAreKept) {
  Skeleton base = ArmSkeleton();
  base.sockets = {{"Old", "Arm"}, {"Both", "Arm"}};
  Skeleton ours = base;
  ours.sockets = {{"Both", "Hand"}, {"Mine", "Hand"}};
  SetRetargetMode("Arm", v1::RETARGET_MODE_SKELETON, ours);
  Skeleton theirs = base;
  theirs.sockets = {{"Old", "Arm"}, {"Both", "Root"}, {"Theirs", "Root"}};
  SetRetargetMode("Hand", v1::RETARGET_MODE_ANIMATION_SCALED, theirs);
  std::vector<std::string> warnings;
  const Skeleton both = CarrySkeletonEdits(base, ours, theirs, &warnings);
  std::vector<std::string> sockets(both.sockets.size());
  std::ranges::transform(both.sockets, sockets.begin(), [](const Socket& it) { return it.name + " " + it.joint; });
  EXPECT_THAT(sockets, testing::UnorderedElementsAre("Both Hand", "Mine Hand", "Theirs Root"));
  EXPECT_EQ(RetargetModeOf(both, "Arm"), v1::RETARGET_MODE_SKELETON);
  EXPECT_EQ(RetargetModeOf(both, "Hand"), v1::RETARGET_MODE_ANIMATION_SCALED);
  EXPECT_THAT(warnings, ElementsAre(testing::HasSubstr("Both")));
}

}  // namespace
}  // namespace keyreel
