#include <cmath>
#include <string>

#include <glm/gtc/constants.hpp>

#include "absl/strings/str_cat.h"
#include "tests/core/playback/playing.h"

namespace keyreel {
namespace {

// The parameters p and q, a player for each part, and `nodes`, of which "out" is the output.
Player Graph(const std::string& nodes, const NamedParts& parts, const std::string& each_player = "") {
  std::string text = "blueprint { output: 'out' parameters { name: 'p' } parameters { name: 'q' } " + nodes;
  for (const auto& [name, part] : parts)
    absl::StrAppend(&text, " nodes { name: '", name, "' player { asset $", name, " ", each_player, " } }");
  return Playing(Composed(text + " }", parts));
}

NamedParts Stills() { return {{"a", Ramp(0, 0)}, {"b", Ramp(10, 10)}, {"c", Ramp(100, 100)}}; }

Player Machine(const std::string& transitions, const NamedParts& parts = Stills(), const std::string& b = "") {
  return Graph("nodes { name: 'out' state_machine { states { name: 'A' node: 'a' } states { name: 'B' node: 'b' " + b +
                   " } states { name: 'C' node: 'c' } states { name: 'hub' } " + transitions + " } }",
               parts);
}

std::string Way(const std::string& from, const std::string& to, int p, const std::string& more = "duration: 1") {
  return absl::StrCat("transitions { from: '", from, "' to: '", to,
                      "' rule { parameter: 'p' is: COMPARISON_EQUAL value: ", p, " } ", more, " } ");
}

// Sets p, moves on, and gives the reach.
float After(Player& player, double p, double seconds) {
  player.SetParameter(0, p);
  player.Advance(seconds);
  return Reach(player);
}

TEST(Blueprint, BlendsByAClampedParameter) {
  Player player = Graph("nodes { name: 'out' blend { from: 'b' to: 'c' weight { parameter: 'p' } } }", Stills());
  EXPECT_FLOAT_EQ(After(player, 0.1, 0), 19);
  EXPECT_FLOAT_EQ(After(player, 7, 0), 100);
}

TEST(Blueprint, PassesParametersToAxesAndRates) {
  const Bundle space = Composed("blend_space { axes {} samples { clip $a } samples { clip $b x: 1 } }",
                                {{"a", Ramp(0, 1)}, {"b", Ramp(0, 9)}});
  Player player =
      Playing(Composed(R"(blueprint { output: 'out' parameters { name: 'p' } parameters { name: 'pace' value: 2 }
    nodes { name: 'out' player { asset $s loop: true rate { parameter: 'pace' } inputs { name: 'x' value: 'p' } } } })",
                       {{"s", space}}));
  EXPECT_FLOAT_EQ(After(player, 0.5, 0.625), 0.25 * 5);
  EXPECT_FLOAT_EQ(Reach(player.Sample(0.25)), 0.5 * 5);
}

TEST(Blueprint, ALayerTakesItsJointsAndThoseBelowThatItDrives) {
  NamedParts parts = {{"a", Ramp(2, 2)}, {"b", Ramp(10, 10)}};
  Move(parts["a"], "Arm", {{4, 0, 0}});
  Move(parts["b"], "Root", {{6, 0, 0}});
  parts["a"].clip->curves["blink"] = MakeTrack(1, {0}, {1});
  Player player = Graph(
      "nodes { name: 'out' layer { base: 'a' layer: 'b' joints { name: 'Arm' value: 0.5 } weight { constant: 0.5 } } }",
      parts);
  const Frame& frame = player.Evaluate();
  EXPECT_FLOAT_EQ(Reach(frame), 4);
  EXPECT_EQ(frame.pose.Get(kArm).translation.x, 4);
  EXPECT_EQ(frame.pose.Get(kRoot).translation.x, 0);
  EXPECT_EQ(frame.curves[0], 1);
}

TEST(Blueprint, AddsAWeightedDifference) {
  Player player = Graph(
      "nodes { name: 'out' additive { base: 'a' additive: 'b' weight { parameter: 'p' } } }",
      {{"a", Ramp(2, 2)},
       {"b",
        With(Ramp(5, 9), "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE ref_pose_type: BASE_POSE_LOCAL_ANIM_FRAME")}});
  EXPECT_FLOAT_EQ(After(player, 1.5, 0.5), 2 + 1.5 * 2);
}

TEST(Blueprint, ANodeThatFeedsTwoPlaysOnce) {
  Player player = Graph("nodes { name: 'out' blend { from: 'a' to: 'a' weight { constant: 0.5 } } }",
                        {{"a", Ramp(0, 1, 1, {{"step", 0.25}})}});
  EXPECT_EQ(Fired(player.Advance(0.5)), "step");
  EXPECT_FLOAT_EQ(Reach(player), 0.5);
}

TEST(Blueprint, TheHeaviestOfASyncGroupLeadsAndFollowersAreSilentUnlessTheyAsk) {
  const NamedParts parts = {
      {"a", Ramp(0, 0, 1, {{"a", 0.5}})},
      {"b", Ramp(0, 100, 4, {{"quiet", 1}, {.name = "loud", .time = 3, .fires_on_followers = true}})}};
  Player player = Graph("nodes { name: 'out' blend { from: 'a' to: 'b' weight { parameter: 'p' } } }", parts,
                        "loop: true sync_group: 'feet'");
  player.SetParameter(0, 0.25);
  EXPECT_EQ(PlayFor(player, 1.4, 5).events, "a loud");
  EXPECT_FLOAT_EQ(Reach(player), 0.25 * 40);
  EXPECT_FLOAT_EQ(After(player, 1, 0.4), 50);
}

TEST(StateMachine, CrossfadesAndAnInterruptionFadesFromThePresentBlend) {
  Player player = Machine(Way("A", "B", 1) + Way("B", "C", 2, "duration: 2 curve: FADE_CURVE_SMOOTH"));
  EXPECT_EQ(After(player, 0, 0.1), 0);
  EXPECT_FLOAT_EQ(After(player, 1, 0.4), 4);
  EXPECT_EQ(player.state(0), "B");
  EXPECT_FLOAT_EQ(After(player, 2, 0.5), std::lerp(4.0F, 100.0F, 0.15625F));
  EXPECT_EQ(After(player, 2, 5), 100);
}

TEST(StateMachine, TheLowestPriorityWinsAndTheFirstStepMaySkipItsBlend) {
  const std::string ways = Way("A", "B", 1, "priority: 2 duration: 1") + Way("A", "C", 1);
  Player skipping = Machine(ways);
  EXPECT_EQ(After(skipping, 1, 0.25), 100);
  Player blending = Machine(ways + "skip_first_blend: false");
  EXPECT_FLOAT_EQ(After(blending, 1, 0.25), 25);
}

TEST(StateMachine, TakesNoMoreTransitionsInAStepThanItMay) {
  const std::string ring = Way("A", "B", 0) + Way("B", "C", 0) + Way("C", "A", 0);
  Player three = Machine(ring);
  three.Advance(9);
  EXPECT_EQ(three.state(0), "A");
  Player two = Machine(ring + "max_transitions: 2");
  two.Advance(9);
  EXPECT_EQ(two.state(0), "C");
}

TEST(StateMachine, EntersAConduitOnlyIfItCanLeave) {
  Player player = Machine("transitions { from: 'A' to: 'hub' rule { parameter: 'p' } } " + Way("hub", "C", 2) +
                          Way("hub", "hub", 1));
  After(player, 1, 1);
  EXPECT_EQ(player.state(0), "A");
  EXPECT_FLOAT_EQ(After(player, 2, 0.5), 50);
}

TEST(StateMachine, ComparesInEachOfSixWays) {
  for (const auto& [is, expected] : std::map<std::string, std::string>{{"GREATER", "AAB"},
                                                                       {"AT_LEAST", "ABB"},
                                                                       {"LESS", "BAA"},
                                                                       {"AT_MOST", "BBA"},
                                                                       {"EQUAL", "ABA"},
                                                                       {"NOT_EQUAL", "BAB"}}) {
    std::string states;
    for (const double p : {0, 1, 2}) {
      Player player =
          Machine("transitions { from: 'A' to: 'B' rule { parameter: 'p' value: 1 is: COMPARISON_" + is + " } }");
      After(player, p, 0.1);
      absl::StrAppend(&states, player.state(0));
    }
    EXPECT_EQ(states, expected) << is;
  }
}

TEST(StateMachine, AnAutomaticRuleFiresBeforeTheEndAtAnyStepSize) {
  const NamedParts parts = {{"a", Walker(2, 0)}, {"b", With(Walker(4, 10), "loop: true")}, {"c", Ramp(0, 0)}};
  for (const int steps : {1, 3, 100}) {
    Player player = Machine(Way("A", "B", 0, "automatic: true duration: 0.4"), parts);
    const Played run = PlayFor(player, 0.7, steps);
    EXPECT_NEAR(Reach(player), 2.5, 1e-5);
    EXPECT_AT(Then(run.motion, PlayFor(player, 1.3, steps).motion).position, 0, 0, 0.6 * 2 + 0.4 * 3 + 4);
    Player late = Machine(Way("A", "B", 0, "automatic: true duration: 0.4 trigger_time: 0"), parts);
    PlayFor(late, 1.1, steps);
    EXPECT_NEAR(Reach(late), 2.5, 1e-5);
  }
}

TEST(StateMachine, RestartsAStateThatStillHasWeightOnlyIfItSaysSo) {
  NamedParts parts = Stills();
  parts["b"] = Ramp(0, 10, 10);
  const std::string ways = Way("A", "B", 1, "duration: 0") + Way("B", "A", 0);
  const auto reentered = [&](const std::string& state, double away) {
    Player player = Machine(ways, parts, state);
    After(player, 1, 2);
    After(player, 0, away);
    return After(player, 1, 1);
  };
  EXPECT_FLOAT_EQ(reentered("", 0.5), 3.5);
  EXPECT_FLOAT_EQ(reentered("always_reset: true", 0.5), 1);
  EXPECT_FLOAT_EQ(reentered("", 1.5), 1);
}

TEST(StateMachine, EndsTheNotifyStatesOfAStateThatHasFadedOut) {
  NamedParts parts = Stills();
  parts["a"] = Ramp(0, 0, 9, {{.name = "idle", .duration = 9}});
  Player player = Machine(Way("A", "B", 1), parts);
  EXPECT_EQ(Fired(player.Advance(1)), "+idle");
  player.SetParameter(0, 1);
  EXPECT_EQ(PlayFor(player, 2, 3).events, "-idle");
}

Bundle OneShot(const Bundle& clip, const std::string& more) {
  return Composed("montage { " + more + " slots { segments { clip $a loops: 9 } } }", {{"a", clip}});
}

TEST(Slot, BlendsAMontageOverItsInputAndANewcomerFadesItsGroupOut) {
  Player player = Graph("nodes { name: 'out' slot { input: 'a' } }", {{"a", With(Walker(1), "loop: true")}});
  MontageControl* first = Must(player.AddMontage(OneShot(Walker(3, 10), "blend_in: 1 blend_out: 0.1")));
  MontageControl* second = Must(player.AddMontage(OneShot(Ramp(100, 100), "blend_in: 2")));
  MontageControl* extra = Must(player.AddMontage(
      OneShot(With(Ramp(1, 1), "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE"), "group: 'other' blend_in: 0")));
  EXPECT_EQ(After(player, 0, 1), 0);
  first->Play(1);
  EXPECT_FLOAT_EQ(After(player, 0, 0.5), 5);
  EXPECT_AT(player.Advance(0.5).root_motion.position, 0, 0, 0.5 * 2.5);
  extra->Play(1);
  second->Play(1);
  EXPECT_FLOAT_EQ(After(player, 0, 0.5), 7.5 + 25 + 1);
  player.Advance(1.5);
  EXPECT_FALSE(first->playing());
  EXPECT_TRUE(extra->playing());
  EXPECT_ERROR(player.AddMontage(Composed("montage { slots { name: 'tail' segments { clip $a } } }", Stills())),
               kFailedPrecondition, "\"default\"");
}

TEST(StateMachine, TakesAndReportsEveryAutomaticTransitionAtItsTimeWhateverTheStep) {
  const NamedParts parts = {{"a", Ramp(0, 0, 1)}, {"b", Ramp(0, 0, 2)}, {"c", Ramp(0, 0)}};
  const std::string automatic = "automatic: true duration: 0.2";
  for (const int steps : {1, 2, 333}) {
    Player player = Machine(Way("A", "B", 0, automatic) + Way("B", "A", 0, automatic), parts);
    std::string changes;
    for (int done = 0; done < steps; ++done) {
      for (const Change& change : player.Advance(8.0 / steps).changes)
        absl::StrAppend(&changes, change.machine, ".", change.entered, "@", (done + change.fraction) * 8 / steps, " ");
    }
    EXPECT_EQ(changes, "out.B@0.8 out.A@2.6 out.B@3.4 out.A@5.2 out.B@6 out.A@7.8 ") << steps;
  }
}

TEST(Blueprint, MixesTurningRootMotionTheSameAtAnyStepSize) {
  NamedParts parts = {{"a", With(Walker(1), "loop: true")},
                      {"b", With(Blank(), "loop: true enable_root_motion: true")}};
  Rotate(parts["b"], "Root", {About(kY, 0), About(kY, 90)});
  parts["c"] = Blank();
  // Over the fade, it slows from 1 m/s to nothing while its rate of turn grows to 90 degrees a second.
  glm::dvec3 faded(0);
  constexpr int kSlices = 10000;
  for (int slice = 0; slice < kSlices; ++slice) {
    const double time = (slice + 0.5) * 2 / kSlices;
    const double heading = glm::radians(90.0) * time * time / 4;
    faded += (1 - time / 2) * 2 / kSlices * glm::dvec3(std::sin(heading), 0, std::cos(heading));
  }
  for (const int steps : {1, 7, 500}) {
    // 0.5 m/s at 45 degrees a second is half a circle in 4 s.
    Player blend = Graph("nodes { name: 'out' blend { from: 'a' to: 'b' weight { constant: 0.5 } } }", parts);
    EXPECT_AT(PlayFor(blend, 4, steps).motion.position, 4 / glm::pi<double>(), 0, 0);
    Player fade = Machine(Way("A", "B", 0, "duration: 2") + "skip_first_blend: false", parts);
    EXPECT_LT(glm::distance(PlayFor(fade, 3, steps).motion.position, faded), 1e-4) << steps;
  }
}

}  // namespace
}  // namespace keyreel
