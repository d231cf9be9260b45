#include <gtest/gtest.h>

#include "keyreel/model/references.h"
#include "tests/core/playback/playing.h"
#include "tests/support/allocations.h"

namespace keyreel {
namespace {

NamedParts Parts() {
  NamedParts parts{{"a", Ramp(0, 2, 2, {{"early", 0.5}, {.name = "held", .time = 1.5, .duration = 9}})},
                   {"b", Ramp(10, 12, 2, {{"start", 0}, {"late", 1.5}})},
                   {"other", Ramp(5, 6)}};
  parts["other"].skeleton.joints[1].name = "Elbow";
  return parts;
}

Bundle ShotOf(const std::string& segments, const NamedParts& parts = Parts()) {
  return Composed("shot { characters { name: 'hero' linked $a " + segments +
                      " } characters { name: 'extra' linked $other segments { clip $other } } }",
                  parts);
}

TEST(Shot, FadesWhereSegmentsOverlapAndHoldsAcrossGaps) {
  Player player =
      Playing(ShotOf("segments { clip $a gap: 1 } segments { clip $b crossfade: 1 } segments { clip $a gap: 1 }"));
  EXPECT_EQ(player.length(), 7);
  // At 2.25 s, a is at 1.25 and b at 10.25.
  for (const auto& [time, reach] : std::map<double, float>{
           {0.5, 0}, {1.5, 0.5}, {2.25, 0.75F * 1.25F + 0.25F * 10.25F}, {3.5, 11.5}, {4.5, 12}, {5, 0}, {6, 1}}) {
    EXPECT_FLOAT_EQ(Reach(player.Sample(time)), reach) << time;
  }
}

TEST(Shot, PlaysEachCharacterOnItsOwnSkeletonForTheWholeShot) {
  const Bundle shot = ShotOf("segments { clip $a }");
  Player extra = Must(Player::Create(shot, {.slot = "extra"}));
  EXPECT_EQ(extra.skeleton().joints[1].name, "Elbow");
  EXPECT_EQ(extra.length(), 2);
  EXPECT_FLOAT_EQ(Reach(extra.Sample(1.5)), 6);
  EXPECT_ERROR(Player::Create(shot, {.slot = "nobody"}), kNotFound, "\"extra\"");
}

TEST(Shot, FiresEachEventOnceAtAnyStepWithoutAllocating) {
  const Bundle shot = ShotOf("segments { clip $a } segments { clip $b crossfade: 0.25 }");
  for (const int steps : {7, 15, 333}) {
    Player player = Playing(shot);
    EXPECT_EQ(PlayFor(player, 3.75, steps).events, "early +held start -held late") << steps;
    player.Restart();
    const size_t before = Allocations();
    player.Advance(1.9);
    player.Evaluate();
    EXPECT_EQ(Allocations(), before);
  }
}

TEST(Shot, MixesRootMotionThroughACrossfade) {
  NamedParts parts = Parts();
  for (const auto& [name, metres] : {std::pair{"a", 2.F}, {"b", 6.F}}) {
    parts[name].clip->tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0, 2}, {0, 0, 0, 0, 0, metres});
    parts[name] = With(parts[name], "enable_root_motion: true");
  }
  Player player = Playing(ShotOf("segments { clip $a } segments { clip $b crossfade: 1 }", parts));
  player.Seek(3);
  // A second at 1 m/s, one that speeds up from 1 to 3, and one at 3.
  EXPECT_NEAR(player.RootMotionSinceStart().position.z, 1 + 2 + 3, 1e-4);
}

TEST(Shot, RefusesWhatCannotPlay) {
  EXPECT_ERROR(Validate(ShotOf("segments { clip $other }")), kInvalidArgument, "retarget");
  EXPECT_ERROR(Validate(ShotOf("segments { clip $a crossfade: 1 }")), kInvalidArgument, "room for 0 s");
  EXPECT_ERROR(
      Validate(ShotOf("segments { clip $a } segments { clip $b crossfade: 1.5 } segments { clip $a crossfade: 1 }")),
      kInvalidArgument, "room for 0.5 s");
  EXPECT_ERROR(Validate(Composed("composite { segments { clip $a } segments { clip $b crossfade: 1 } }", Parts())),
               kInvalidArgument, "only a shot's");
  NamedParts parts = Parts();
  parts["b"] = With(parts["b"], "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE");
  EXPECT_ERROR(Validate(ShotOf("segments { clip $b }", parts)), kInvalidArgument, "additive");
  parts["shot"] = Composed("shot { characters { name: 'a' linked $a segments { clip $a } } }", parts);
  EXPECT_ERROR(Validate(Composed("blueprint { nodes { name: 'n' player { asset $shot } } output: 'n' }", parts)),
               kInvalidArgument, "is a shot");
}

}  // namespace
}  // namespace keyreel
