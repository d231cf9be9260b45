// Composites, montages, blend spaces and pose assets.
#include <cmath>
#include <set>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "absl/strings/str_format.h"
#include "core/playback/blend_weights.h"
#include "keyreel/model/references.h"
#include "tests/core/playback/playing.h"

namespace keyreel {
namespace {

NamedParts Abc() {
  return {{"a", Ramp(0, 1, 1, {{"a0", 0}, {"a5", 0.5}})},
          {"b", Ramp(10, 12, 2, {{.name = "b", .time = 1.5, .duration = 9}})},
          {"c", Ramp(20, 21, 1, {{"c1", 1}})}};
}

TEST(Composite, PlaysEachSegmentsRangeAtItsRateForItsLoops) {
  NamedParts parts = Abc();
  parts["b"] = With(parts["b"], "rate_scale: 2");
  const Bundle bundle = Composed(
      "composite { segments { clip $a start: 0.25 end: 0.75 rate: 0.5 loops: 2 } segments { clip $b rate: -2 } }",
      parts);
  Player player = Playing(bundle);
  EXPECT_EQ(player.length(), 2 * 0.5 / 0.5 + 2.0 / 4);
  EXPECT_EQ(Must(LengthOf(bundle)), player.length());
  for (const auto& [time, reach] :
       std::map<double, float>{{0, 0.25}, {0.5, 0.5}, {1, 0.25}, {1.5, 0.5}, {2, 12}, {2.25, 11}, {2.5, 10}, {9, 10}}) {
    EXPECT_FLOAT_EQ(Reach(player.Sample(time)), reach) << time;
  }
}

TEST(Composite, FiresItsOwnEventsAndItsSegmentsInOrderThroughNesting) {
  NamedParts parts = Abc();
  parts["inner"] = Composed("composite { segments { clip $b } segments { clip $c } }", parts);
  const Bundle bundle = Composed(
      "events { name: 'own' time: 0.75 } composite { segments { clip $a loops: 2 } segments { clip $inner } }", parts);
  for (const int steps : {1, 5, 7, 10, 333}) {
    Player player = Playing(bundle);
    EXPECT_EQ(PlayFor(player, 5, steps).events, "a0 a5 own a0 a5 +b -b c1") << steps;
    player.set_speed(-1);
    player.Restart();
    EXPECT_EQ(PlayFor(player, 5, steps).events, "c1 +b -b a5 a0 own a5 a0") << steps;
  }
}

TEST(Composite, JoinsRootMotionWithoutTheJumpAtACut) {
  const Bundle bundle = Composed("composite { segments { clip $a loops: 3 } segments { clip $b rate: -1 } }",
                                 {{"a", Walker(2)}, {"b", Walker(5)}});
  for (const int steps : {1, 4, 13}) {
    Player player = Playing(bundle);
    EXPECT_AT(PlayFor(player, 4, steps).motion.position, 0, 0, 3 * 2 - 5);
  }
  Player player = Playing(bundle);
  player.Seek(2.5);
  EXPECT_AT(player.RootMotionSinceStart().position, 0, 0, 5);
}

Bundle Attack(const std::string& more = "", const std::string& swing_next = "end") {
  return Composed("events { name: 'own' time: 3 } montage { " + more + R"(
    slots { segments { clip $a } segments { clip $b } segments { clip $c } }
    sections { name: 'end' segment: 2 }
    sections { name: 'start' next: 'swing' }
    sections { name: 'swing' segment: 1 next: ')" +
                      swing_next + "' } }",
                  Abc());
}

TEST(Montage, FollowsItsLinksAndCarriesLeftoverTime) {
  for (const int steps : {1, 3, 11, 110}) {
    Player player = Playing(Attack("", "swing"));
    EXPECT_EQ(PlayFor(player, 5.5, steps).events, "a0 a5 +b -b +b -b") << steps;
    EXPECT_EQ(player.montage()->section(), "swing");
    EXPECT_NEAR(Reach(player), 10.5, 1e-5);
    EXPECT_OK(player.montage()->SetNextSection("swing", "end"));
    EXPECT_EQ(PlayFor(player, 2.5, steps).events, "+b -b own c1") << steps;
    EXPECT_TRUE(player.finished());
  }
}

TEST(Montage, LoopsASectionAMillionTimesInOneStep) {
  Player player =
      Playing(Composed("montage { slots { segments { clip $a } segments { clip $b } }"
                       "sections { name: 'a' next: 'b' } sections { name: 'b' segment: 1 next: 'a' } }",
                       {{"a", Walker(1)}, {"b", Walker(2)}}));
  EXPECT_NEAR(player.Advance(2e6 + 1.5).root_motion.position.z, 3e6 + 2, 1e-3);
  EXPECT_NEAR(player.time(), 1.5, 1e-6);
}

TEST(Montage, HoldsTheEndOfASectionWithoutALinkIfItDoesNotBlendOut) {
  Player player = Playing(Attack("auto_blend_out: false", ""));
  EXPECT_EQ(PlayFor(player, 9, 3).events, "a0 a5 +b -b");
  EXPECT_EQ(Reach(player), 12);
  EXPECT_EQ(player.montage()->weight(), 1);
  player.montage()->Stop(std::nullopt);
  player.Advance(0.125);
  EXPECT_FLOAT_EQ(player.montage()->weight(), 0.5);
}

TEST(Montage, BlendsInAndThenOutSoAsToFinishAtItsEnd) {
  const auto weight = [](const std::string& more, double seconds) {
    Player player = Playing(Attack(more));
    player.Advance(seconds);
    return player.montage()->weight();
  };
  EXPECT_FLOAT_EQ(weight("", 0.05), 0.2F);
  EXPECT_FLOAT_EQ(weight("", 3.75), 1);
  EXPECT_FLOAT_EQ(weight("", 3.95), 0.2F);
  EXPECT_FLOAT_EQ(weight("blend_in: 1 blend_curve: FADE_CURVE_SMOOTH", 0.25), 3 * 0.0625F - 2 * 0.015625F);
  EXPECT_FLOAT_EQ(weight("blend_out: 0.5 blend_out_trigger_time: 2", 2.25), 0.5);
  EXPECT_FLOAT_EQ(weight("blend_out: 0.5 blend_out_trigger_time: 0", 4.25), 0.5);
}

TEST(Montage, JumpsToASectionAndPlaysBackwardsThroughItsLinks) {
  Player player = Playing(Attack());
  EXPECT_ERROR(player.montage()->JumpToSection("swig"), kNotFound, "\"swing\"");
  EXPECT_OK(player.montage()->JumpToSection("end"));
  EXPECT_EQ(Fired(player.Advance(0.5)), "own");
  player.montage()->Play(-1);
  EXPECT_EQ(PlayFor(player, 4, 7).events, "c1 own +b -b a5 a0");
}

TEST(Montage, SlotsShareAClockAndDriveNothingInAGap) {
  const Bundle bundle = Composed(
      "montage { slots { name: 'arms' segments { clip $a gap: 0.5 } } slots { name: 'legs' segments { clip $b } } }",
      Abc());
  Player arms = Playing(bundle);
  EXPECT_EQ(arms.length(), 2);
  EXPECT_EQ(arms.Sample(0.25).joint_weights[kHand], 0);
  EXPECT_FLOAT_EQ(Reach(arms.Sample(1)), 0.5);
  EXPECT_FLOAT_EQ(Reach(arms.Sample(2)), 1);
  EXPECT_FLOAT_EQ(Reach(Playing(bundle, {.slot = "legs"}).Sample(1)), 11);
  EXPECT_ERROR(Player::Create(bundle, {.slot = "tail"}), kNotFound, "\"legs\"");
}

TEST(ChildMontage, RetimesEachReplacementToFillItsSegment) {
  NamedParts parts = Abc();
  parts.insert({{"parent", Attack()}, {"long", Ramp(100, 108, 8, {{"half", 4}})}, {"pose", Ramp(7, 7, 0)}});
  const Bundle child = Composed(
      "child_montage { parent_asset $parent asset_mapping_table { source $b target $long }"
      "asset_mapping_table { source $c target $pose } }",
      parts);
  Player player = Playing(child);
  EXPECT_EQ(player.length(), 4);
  EXPECT_EQ(PlayFor(player, 4, 9).events, "a0 a5 half own");
  EXPECT_FLOAT_EQ(Reach(player.Sample(0.5)), 0.5);
  EXPECT_FLOAT_EQ(Reach(player.Sample(1.5)), 102);
  EXPECT_FLOAT_EQ(Reach(player.Sample(3.5)), 7);
  const Bundle flat = Must(FlattenChildMontage(child));
  EXPECT_OK(Validate(flat));
  EXPECT_EQ(flat.dependencies.size(), 3);
}

// Each sample holds one reach.
Player Space(const std::string& axes, const std::vector<glm::vec3>& samples) {
  NamedParts parts;
  std::string text = "blend_space { " + axes;
  for (const glm::vec3& sample : samples) {
    const std::string name = absl::StrCat("s", parts.size());
    parts[name] = Ramp(sample.z, sample.z);
    absl::StrAppend(&text, " samples { clip $", name, " x: ", sample.x, " y: ", sample.y, " }");
  }
  return Playing(Composed(text + " }", parts));
}

float ReachAt(Player& player, double x, double y = 0) {
  player.SetParameter(0, x);
  if (player.parameter_names().size() > 1) player.SetParameter(1, y);
  return Reach(player);
}

TEST(BlendSpace, In1DMixesNeighboursAndClampsOrWraps) {
  Player player = Space("axes { name: 'speed' max: 10 }", {{8, 0, 100}, {2, 0, 0}, {4, 0, 20}});
  EXPECT_FLOAT_EQ(ReachAt(player, 3), 10);
  EXPECT_FLOAT_EQ(ReachAt(player, 7), 80);
  EXPECT_FLOAT_EQ(ReachAt(player, 1), 0);
  EXPECT_FLOAT_EQ(ReachAt(player, 99), 100);
  EXPECT_ERROR(player.SetParameter("sped", 1), kNotFound, "\"speed\"");
  Player round = Space("axes { min: -180 max: 180 wrap: true }", {{-180, 0, 0}, {180, 0, 36}});
  EXPECT_FLOAT_EQ(ReachAt(round, 270), 9);
}

TEST(BlendSpace, In2DIsBarycentricInsideAndNearestOutside) {
  Player player = Space("axes { max: 100 } axes { name: 'y' }", {{0, 0, 0}, {100, 0, 10}, {0, 1, 100}});
  EXPECT_FLOAT_EQ(ReachAt(player, 20, 0.3), 2 + 30);
  // Nearest is measured with both axes from 0 to 1.
  EXPECT_FLOAT_EQ(ReachAt(player, 100, 0.5), 7.5 + 25);
}

TEST(BlendSpace, TakesDelaunaysDiagonalAndOnATieTheFirstSamples) {
  const std::string axes = "axes {} axes { name: 'y' }";
  Player kite = Space(axes, {{0, 0.5, 100}, {1, 0.5, 100}, {0.5, 0.25, 0}, {0.5, 0.75, 8}});
  EXPECT_FLOAT_EQ(ReachAt(kite, 0.5, 0.5), 4);
  Player square = Space(axes, {{0, 0, 2}, {1, 0, 100}, {0, 1, 100}, {1, 1, 4}});
  EXPECT_FLOAT_EQ(ReachAt(square, 0.5, 0.5), 3);
  Player other = Space(axes, {{1, 0, 100}, {0, 0, 2}, {0, 1, 100}, {1, 1, 4}});
  EXPECT_FLOAT_EQ(ReachAt(other, 0.5, 0.5), 100);
  Player line = Space(axes, {{0, 0, 0}, {1, 1, 0}, {0.25, 0.25, 30}});
  EXPECT_FLOAT_EQ(ReachAt(line, 0.5, 0), 30);
}

RC_GTEST_PROP(BlendSpace, WeightsSumToOneAndGiveBackThePoint, (bool corners)) {
  const int grid = *rc::gen::element(3, 7, 1000);
  const auto any = [&] { return *rc::gen::resize(100, rc::gen::inRange(0, grid + 1)) / static_cast<double>(grid); };
  std::set<std::pair<double, double>> points = {{any(), any()}};
  if (corners) points.insert({{0, 0}, {0, 1}, {1, 0}, {1, 1}});
  for (int count = *rc::gen::inRange(0, 40); count > 0; --count) points.emplace(any(), any());
  auto space = Parsed<v1::BlendSpace>("axes {} axes {}");
  for (const auto& [x, y] : points)
    *space.add_samples() = Parsed<v1::BlendSample>(absl::StrFormat("x: %.17g y: %.17g", x, y));
  const playback::BlendWeights weights(space);
  for (int index = 0; index < 121; ++index) {
    const std::div_t place = std::div(index, 11);
    const glm::dvec2 point(place.rem / 10.0, place.quot / 10.0);
    double total = 0;
    glm::dvec2 mean(0);
    for (const auto& [sample, weight] : weights.At(point.x, point.y)) {
      RC_ASSERT(weight > 0);
      total += weight;
      mean += double{weight} * glm::dvec2(space.samples(sample).x(), space.samples(sample).y());
    }
    RC_ASSERT(std::abs(total - 1) < 1e-6);
    if (corners) RC_ASSERT(glm::distance(mean, point) < 1e-4);
  }
}

Bundle Gait(const std::string& more, const NamedParts& parts) {
  return Composed(
      "settings { loop: true } blend_space { axes {} samples { clip $a } samples { clip $b x: 1 " + more + " }", parts);
}

TEST(BlendSpace, SamplesShareAPhaseThatMovesByTheirMeanLength) {
  Player player = Playing(Gait("rate: 2 }", {{"a", Ramp(0, 1, 1)}, {"b", Ramp(0, 100, 6)}}));
  player.SetParameter(0, 0.25);
  EXPECT_DOUBLE_EQ(player.length(), 0.75 * 1 + 0.25 * 3);
  player.Advance(1.5 + 0.3);
  EXPECT_FLOAT_EQ(Reach(player), 0.75F * 0.2F + 0.25F * 20);
  EXPECT_FLOAT_EQ(ReachAt(player, 1), 20);
}

TEST(BlendSpace, MixesRootMotionAndMissingCurvesAsZero) {
  NamedParts parts = {{"a", Walker(1)}, {"b", Walker(5)}};
  parts["b"].clip->curves["pant"] = MakeTrack(1, {0}, {1});
  Player player = Playing(Gait("}", parts));
  player.SetParameter(0, 0.25);
  EXPECT_AT(PlayFor(player, 2.5, 7).motion.position, 0, 0, 2.5 * 2);
  EXPECT_FLOAT_EQ(player.Evaluate().curves[0], 0.25);
}

TEST(BlendSpace, MixesAStraightAndATurningWalkTheSameAtAnyStepSize) {
  NamedParts parts = {{"a", Walker(1)}, {"b", Walker(2)}};
  Rotate(parts["b"], "Root", {About(kY, 0), About(kY, 90)});
  // The second faces ever further from the line that it walks along, so in its own axes it veers the other way.
  const auto expected = [](double seconds) {
    constexpr int kSlices = 30000;
    glm::dvec3 place(0);
    for (int slice = 0; slice < kSlices; ++slice) {
      const double time = (slice + 0.5) * seconds / kSlices;
      const double heading = glm::radians(45.0) * time;
      const double veering = heading - glm::radians(90.0) * std::fmod(time, 1);
      place += seconds / kSlices *
               glm::dvec3(0.5 * std::sin(heading) + std::sin(veering), 0, 0.5 * std::cos(heading) + std::cos(veering));
    }
    return place;
  };
  Player player = Playing(Gait("}", parts));
  player.SetParameter(0, 0.5);
  for (const int steps : {1, 7, 300, 1001}) {
    player.Restart();
    const RootMotion motion = PlayFor(player, 3, steps).motion;
    EXPECT_LT(glm::distance(motion.position, expected(3)), 1e-4) << steps;
    EXPECT_TURN(motion.rotation, About(kY, 135));
  }
  player.Seek(0.9);
  EXPECT_LT(glm::distance(player.RootMotionSinceStart().position, expected(0.9)), 1e-4);
  EXPECT_EQ(player.Advance(1e6).loops, 1000000);
}

TEST(BlendSpace, SumsJerkyRootMotionTheSameAtAnyStepSizeAndSoDoesABlendNode) {
  NamedParts parts = {{"a", With(Walker(3), "loop: true")}, {"b", With(Walker(2), "loop: true")}};
  std::vector<double> times;
  std::vector<float> turns;
  for (int key = 0; key <= 137; ++key) {
    const glm::quat turn = About(key % 2 == 0 ? kY : kX, static_cast<float>(key * key % 41));
    times.push_back(key / 137.0);
    turns.insert(turns.end(), {turn.x, turn.y, turn.z, turn.w});
  }
  parts["b"].clip->tracks[{"Root", v1::CHANNEL_ROTATION}] = MakeTrack(kRotationWidth, times, turns);
  const Bundle graph = Composed(R"(blueprint { output: 'out' parameters { name: 'x' }
      nodes { name: 'a' player { asset $a } } nodes { name: 'b' player { asset $b } }
      nodes { name: 'out' blend { from: 'a' to: 'b' weight { parameter: 'x' } } } })",
                                parts);
  for (const Bundle& bundle : {Gait("rate: 0.7 }", parts), graph}) {
    for (const double seconds : {3.21, -3.21}) {
      const auto travel = [&](int steps) {
        Player player = Playing(bundle);
        player.SetParameter(0, 0.4);
        return PlayFor(player, seconds, steps).motion.position;
      };
      for (const int steps : {7, 193, 1001}) EXPECT_AT(travel(steps), travel(1)) << " in " << steps;
    }
  }
}

TEST(Composition, RefusesASegmentOrSampleThatWouldNeverEnd) {
  const NamedParts parts = {{"a", Ramp(0, 1)}, {"b", With(Ramp(0, 1), "rate_scale: 0")}};
  for (const char* text : {"composite { segments { clip $b } }", "montage { slots { segments { clip $b } } }",
                           "blend_space { axes {} samples { clip $a } samples { clip $b x: 1 } }"}) {
    EXPECT_ERROR(Validate(Composed(text, parts)), kInvalidArgument, "has a rate_scale of 0");
  }
}

NamedParts Feet() {
  const auto marker = [](const char* name, double time) {
    return Event{.name = name, .time = time, .sync_marker = true};
  };
  return {{"a", Ramp(0, 0, 1, {marker("L", 0), marker("only", 0.1), marker("R", 0.5)})},
          {"b", Ramp(0, 1, 1, {marker("R", 0.1), marker("L", 0.8)})}};
}

TEST(BlendSpace, FollowersTakeTheLeadersPlaceBetweenSharedMarkers) {
  for (const int steps : {1, 2, 50}) {
    Player player = Playing(Gait("}", Feet()));
    player.SetParameter(0, 0.25);
    EXPECT_FLOAT_EQ(Reach(player), 0.25F * 0.8F);
    PlayFor(player, 2.25, steps);
    // Half-way from L to R, which in the follower is round its loop.
    EXPECT_NEAR(Reach(player), 0.25 * 0.95, 1e-6);
    PlayFor(player, -0.5, steps);
    EXPECT_NEAR(Reach(player), 0.25 * 0.45, 1e-6);
  }
  Player unmarked = Playing(Gait("} marker_sync: false", Feet()));
  unmarked.SetParameter(0, 0.25);
  unmarked.Advance(2.25);
  EXPECT_NEAR(Reach(unmarked), 0.25 * 0.25, 1e-6);
}

TEST(BlendSpace, ItsRootMotionSinceTheStartFollowsTheMarkers) {
  NamedParts parts = Feet();
  for (const auto& [name, metres] : {std::pair("a", 1.0F), std::pair("b", 4.0F)}) {
    Move(parts[name], "Root", {{0, 0, 0}, {0, 0, metres}});
    parts[name] = With(parts[name], "enable_root_motion: true");
  }
  Player player = Playing(Gait("}", parts));
  player.SetParameter(0, 0.25);
  // The follower plays 0.3 s from L to R, and 0.7 s from R to L.
  for (const auto& [time, followed] : {std::pair(0.25, 0.15), {0.5, 0.3}, {0.75, 0.65}, {1.0, 1.0}}) {
    player.Seek(time);
    EXPECT_AT(player.RootMotionSinceStart().position, 0, 0, 0.75 * time + 0.25 * 4 * followed);
  }
}

TEST(BlendSpace, FiresTheEventsOfTheHeaviestOfAllOrOfNone) {
  const auto events = [](const std::string& from) {
    Player player = Playing(
        Gait("} events_from: " + from, {{"a", Ramp(0, 0, 1, {{"a", 0.5}})}, {"b", Ramp(0, 0, 2, {{"b", 0.5}})}}));
    player.SetParameter(0, 0.75);
    return PlayFor(player, 3.5, 9).events;
  };
  EXPECT_EQ(events("BLEND_EVENTS_HEAVIEST"), "b b");
  EXPECT_EQ(events("BLEND_EVENTS_ALL"), "b a b a");
  EXPECT_EQ(events("BLEND_EVENTS_NONE"), "");
}

TEST(AimOffset, BlendsMeshSpaceDifferencesOverAPose) {
  NamedParts parts;
  for (const auto& [name, turn] :
       std::map<std::string, glm::quat>{{"a", About(kY, 0)}, {"b", About(kY, 80)}, {"c", About(kX, 40)}}) {
    Rotate(parts[name] = Blank(), "Arm", {turn});
    parts[name] = With(parts[name], "additive_anim_type: ADDITIVE_TYPE_MESH_SPACE");
  }
  const auto arm = [&](const std::string& space, double x, double y) {
    Player player =
        Playing(Composed("aim_offset { axes {} samples { clip $a } samples { clip $b x: 1 } " + space + " }", parts));
    ReachAt(player, x, y);
    LocalPose pose(3);
    pose.Set(kRoot, {.rotation = About(kZ, 90)});
    player.ApplyOver(1, pose);
    return pose.Get(kRoot).rotation * pose.Get(kArm).rotation;
  };
  EXPECT_TURN(arm("", 0.5, 0), About(kY, 40) * About(kZ, 90));
  EXPECT_TURN(arm("axes { name: 'y' } samples { clip $c y: 1 }", 0, 0.5), About(kX, 20) * About(kZ, 90));
}

Player Poses(const std::string& more) {
  return Playing(Composed("pose_asset { " + more + R"(
    poses { name: 'near' clip $a time: 0.1 }
    poses { name: 'far' clip $a time: 0.5 curves { name: 'strain' value: 2 } }
    poses { name: 'own' joints { joint: 'Hand' transform { translation { x: -8 } } } } })",
                          {{"a", Ramp(0, 100)}}));
}

TEST(PoseAsset, NormalisesWeightsOverOneAndGivesAShortfallToTheBase) {
  Player player = Poses("base_pose: 'own'");
  EXPECT_FLOAT_EQ(ReachAt(player, 0, 0), -8);
  EXPECT_FLOAT_EQ(ReachAt(player, 0.25, 0.25), 2.5 + 12.5 - 4);
  EXPECT_FLOAT_EQ(player.Evaluate().curves[0], 0.5);
  EXPECT_FLOAT_EQ(ReachAt(player, 3, 1), 7.5 + 12.5);
}

TEST(PoseAsset, WhenAdditiveSumsWeightedDifferencesFromItsBase) {
  Player player = Poses("additive: true base_pose: 'near'");
  EXPECT_OK(player.SetParameter("own", 0.5));
  EXPECT_FLOAT_EQ(ReachAt(player, 1, 2), 2 * 40 - 0.5 * 18);
  EXPECT_FLOAT_EQ(Reach(player.EvaluateAbsolute()), 10 + 71);
}

TEST(Compositions, ThatMisuseTheirPartsAreRefusedWithTheCause) {
  NamedParts parts = Abc();
  parts["add"] = With(Ramp(0, 1), "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE");
  parts["attack"] = Attack();
  parts["other"] = Ramp(0, 1);
  parts["other"].skeleton.joints[kHand].parent = kRoot;
  const std::string player = "nodes { name: 'a' player { asset $a } } ";
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"aim_offset { axes {} samples { clip $add } }", "must be additive in mesh space"},
           {"blend_space { axes {} samples { clip $a } samples { clip $b } }", "duplicate"},
           {"composite { segments { clip $a } segments { clip $add } }", "same additive_anim_type"},
           {"composite { segments { clip $other } }", "another parent for \"Hand\""},
           {"composite { segments { clip $attack } }", "is a montage"},
           {"composite { segments { clip $a rate: 0 } }", "its rate is 0"},
           {"settings { force_root_lock: true } composite { segments { clip $a } }", "does not apply"},
           {"montage { slots { segments { clip $a } } sections { name: 's' next: 't' } }", "no section"},
           {"settings { loop: true } child_montage { parent_asset $attack }",
            "only a child montage's asset_mapping_table"},
           {"child_montage { parent_asset $attack asset_mapping_table { source $add target $a } }", "is not in"},
           {"blueprint { output: 's' nodes { name: 's' slot { input: 's' } } }", "cycle"},
           {"blueprint { output: 'n' " + player + "nodes { name: 'n' additive { base: 'a' additive: 'a' } } }",
            "not additive"}}) {
    EXPECT_ERROR(Validate(Composed(text, parts)), kInvalidArgument, cause);
  }
  EXPECT_ERROR(Player::Create(Composed("composite { segments { clip $gone } }")), kFailedPrecondition, "t/gone");
}

}  // namespace
}  // namespace keyreel
