#include "keyreel/playback/animator.h"

#include <functional>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/core/playback/playing.h"
#include "tests/support/allocations.h"

namespace keyreel {
namespace {

class AnimatorTest : public testing::Test {
 protected:
  AnimationTrack& Load(const Bundle& bundle, const std::string& settings = "") {
    return *Must(animator_.Load(settings.empty() ? bundle : With(bundle, settings)));
  }

  float After(double seconds) {
    animator_.Advance(seconds);
    return animator_.pose().Get(kHand).translation.x;
  }

  std::vector<TrackSignal::Kind> Signals(double seconds) {
    std::vector<TrackSignal::Kind> kinds;
    for (const TrackSignal& signal : animator_.Advance(seconds).signals) kinds.push_back(signal.kind);
    return kinds;
  }

  Animator animator_{ArmSkeleton(), nullptr};
};

TEST_F(AnimatorTest, FadesInFromZeroAndOutInTheGivenTimeFromAnyWeight) {
  AnimationTrack& track = Load(Ramp(8, 8), "loop: true");
  EXPECT_EQ(After(1), 0);
  track.Play();
  EXPECT_FLOAT_EQ(After(0.025), 2);
  EXPECT_FLOAT_EQ(After(1), 8);
  track.AdjustWeight(0.5, 1);
  EXPECT_FLOAT_EQ(After(0.5), 6);
  EXPECT_EQ(track.target_weight(), 0.5);
  track.Stop(3);
  EXPECT_FALSE(track.playing());
  EXPECT_FLOAT_EQ(After(1), 4);
  EXPECT_EQ(After(2), 0);
}

TEST_F(AnimatorTest, HasASpeedAPositionAndALoopOfItsOwn) {
  AnimationTrack& track = Load(Ramp(0, 4, 4, {{.name = "peak", .time = 3, .names_keyframe = true}}));
  track.Play(0, 1, -2);
  EXPECT_FLOAT_EQ(After(0.5), 3);
  track.AdjustSpeed(0);
  EXPECT_FLOAT_EQ(After(1), 3);
  track.set_time_position(0.5);
  track.set_looped(true);
  track.AdjustSpeed(-1);
  EXPECT_FLOAT_EQ(After(1), 3.5);
  EXPECT_EQ(track.TimeOfEvent("peak"), 3);
  EXPECT_EQ(track.TimeOfEvent("dip"), std::nullopt);
}

TEST_F(AnimatorTest, SharesEachJointByPriorityAndThenByWeight) {
  Bundle body = Ramp(100, 100);
  Move(body, "Arm", {{7, 0, 0}});
  AnimationTrack& walk = Load(body, "loop: true priority: PRIORITY_MOVEMENT");
  AnimationTrack& wave = Load(Ramp(10, 10), "loop: true");
  AnimationTrack& point = Load(Ramp(20, 20), "loop: true");
  walk.Play(0);
  wave.Play(0);
  EXPECT_FLOAT_EQ(After(0), 10);
  EXPECT_EQ(animator_.pose().Get(kArm).translation.x, 7);
  point.Play(0, 3);
  EXPECT_FLOAT_EQ(After(0), 2.5 + 15);
  wave.AdjustWeight(0.25, 0);
  point.AdjustWeight(0.25, 0);
  EXPECT_FLOAT_EQ(After(0), 2.5 + 5 + 50);
  walk.set_priority(v1::PRIORITY_ACTION4);
  EXPECT_FLOAT_EQ(After(0), 100);
  animator_.Unload(&walk);
  EXPECT_FLOAT_EQ(After(0), 7.5);
}

TEST_F(AnimatorTest, LeavesAJointToOtherTracksUntilItsFirstKeyAsRobloxDoes) {
  Bundle late = Blank();
  late.clip->tracks_start_at_first_key = true;
  late.clip->tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = MakeTrack(3, {0.5}, {1, 0, 0});
  Load(Ramp(9, 9), "priority: PRIORITY_IDLE").Play(0);
  Load(late).Play(0);
  EXPECT_EQ(After(0.25), 9);
  EXPECT_EQ(After(0.25), 1);
}

TEST_F(AnimatorTest, AddsAdditivesAndMixesCurvesAndRootMotion) {
  Bundle walk = Walker(2, 10);
  walk.clip->curves["pant"] = MakeTrack(1, {0}, {1});
  Load(walk, "loop: true priority: PRIORITY_MOVEMENT").Play(0);
  Load(Walker(6, 10), "loop: true").Play(0, 0.25);
  Load(Ramp(4, 4), "loop: true additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE").Play(0, 0.5);
  EXPECT_AT(animator_.Advance(1.5).root_motion.position, 0, 0, 1.5 * 3);
  EXPECT_FLOAT_EQ(After(0), 12);
  EXPECT_THAT(animator_.curves(), testing::ElementsAre(1));
}

TEST_F(AnimatorTest, SignalsALoopAStopAndAnEnd) {
  using testing::ElementsAre;
  AnimationTrack& track = Load(Ramp(0, 1), "loop: true");
  track.Play();
  EXPECT_THAT(Signals(1.5), ElementsAre(TrackSignal::kDidLoop));
  track.set_looped(false);
  EXPECT_THAT(Signals(0.5), ElementsAre(TrackSignal::kStopped));
  EXPECT_FLOAT_EQ(After(0.05), 0.5);
  EXPECT_THAT(Signals(0.05), ElementsAre(TrackSignal::kEnded));
  EXPECT_THAT(Signals(1), ElementsAre());
}

TEST_F(AnimatorTest, StoppingEndsNotifyStatesAndFiresNothingMore) {
  AnimationTrack& track = Load(Ramp(0, 1, 1, {{.name = "swing", .value = "hard", .duration = 1}, {"hit", 0.5}}));
  track.Play();
  const AnimatorStep& step = animator_.Advance(0.25);
  ASSERT_EQ(step.events.size(), 1);
  EXPECT_EQ(step.events[0].track, &track);
  EXPECT_EQ(step.events[0].fired.event->value, "hard");
  track.Stop(1);
  ASSERT_EQ(animator_.Advance(0.5).events.size(), 1);
  EXPECT_EQ(step.events[0].fired.kind, FiredEvent::kEnd);
  EXPECT_TRUE(animator_.Advance(0.1).events.empty());
}

TEST_F(AnimatorTest, AMontageBlendsItselfAndStopsItsGroup) {
  const auto montage = [&](float reach) -> AnimationTrack& {
    return Load(Composed("montage { blend_in: 1 slots { segments { clip $a } } }", {{"a", Ramp(reach, reach, 9)}}));
  };
  AnimationTrack& first = montage(10);
  first.Play(0);
  EXPECT_FLOAT_EQ(After(1), 10);
  montage(100).Play(0);
  EXPECT_FLOAT_EQ(After(0.25), 7.5 + 25);
  EXPECT_FLOAT_EQ(After(0.75), 100);
  EXPECT_FALSE(first.playing());
}

// Gives one bundle for any ID, and lets a test replace it.
struct LiveSource : AssetSource {
  explicit LiveSource(Bundle bundle) : first(std::move(bundle)) {}

  absl::StatusOr<Asset> Load(absl::string_view /*id*/) override { return Asset{.bundle = first}; }
  std::unique_ptr<Subscription> Follow(const v1::VersionInfo& /*loaded*/,
                                       std::function<void(absl::StatusOr<Bundle>)> changed) override {
    revise = std::move(changed);
    return nullptr;
  }

  Bundle first;
  std::function<void(absl::StatusOr<Bundle>)> revise;
};

TEST_F(AnimatorTest, ARevisedMontageKeepsItsWeightAndStaysStopped) {
  const auto montage = [](float reach) {
    return Composed("montage { blend_in: 1 slots { segments { clip $a } } }", {{"a", Ramp(reach, reach, 9)}});
  };
  const auto source = std::make_shared<LiveSource>(montage(10));
  animator_ = Animator(ArmSkeleton(), source);
  AnimationTrack& track = *Must(animator_.Load("live"));
  track.Play(0);
  EXPECT_FLOAT_EQ(After(0.5), 5);
  source->revise(montage(100));
  EXPECT_FLOAT_EQ(After(0.25), 75);
  EXPECT_FLOAT_EQ(After(1), 100);
  track.player().montage()->Stop(2);
  source->revise(montage(1000));
  EXPECT_FLOAT_EQ(After(0.5), 750);
}

TEST_F(AnimatorTest, ARevisedBlueprintKeepsItsStateCrossfadeAndTimesWithoutReplaying) {
  const auto graph = [](float scale, const std::string& second) {
    return Composed(absl::StrCat(R"(blueprint { output: 'machine' parameters { name: 'go' }
      nodes { name: 'a' player { asset $a loop: true } } nodes { name: 'b' player { asset $b } }
      nodes { name: 'machine' state_machine { states { name: 'one' node: 'a' } states { node: 'b' name: ')",
                                 second, R"(' } transitions { from: 'one' duration: 1 to: ')", second,
                                 "' rule { parameter: 'go' is: COMPARISON_EQUAL value: 1 } } } } }"),
                    {{"a", Ramp(scale, scale)}, {"b", Ramp(0, 40 * scale, 4)}});
  };
  const auto source = std::make_shared<LiveSource>(graph(1, "two"));
  animator_ = Animator(ArmSkeleton(), source);
  AnimationTrack& track = *Must(animator_.Load("live"));
  track.Play(0);
  After(1000);
  track.player().SetParameter(0, 1);
  After(0.25);
  // A replay with these parameters would never leave the first state.
  track.player().SetParameter(0, 0);
  source->revise(graph(2, "two"));
  EXPECT_FLOAT_EQ(After(0.25), 0.5 * 2 + 0.5 * 10);
  EXPECT_EQ(track.time_position(), 1000.5);
  source->revise(graph(3, "renamed"));
  EXPECT_FLOAT_EQ(After(0.25), 3);
}

TEST_F(AnimatorTest, AllocatesNothingInAFrameWhateverItPlays) {
  NamedParts parts = {{"a", Walker(1)},
                      {"b", Ramp(0, 1, 2)},
                      {"add", With(Ramp(0, 1), "additive_anim_type: ADDITIVE_TYPE_MESH_SPACE")}};
  for (const char* name : {"a", "b"}) {
    parts[name].clip->events = {{.name = "L", .time = 0.1, .sync_marker = true},
                                {.name = "dust", .time = 0.5, .duration = 0.2}};
    parts[name].clip->curves[name] = MakeTrack(1, {0, 1}, {0, 1});
  }
  parts["combo"] = Composed("composite { segments { clip $a loops: 2 } segments { clip $b } }", parts);
  parts["space"] = Composed(
      "blend_space { axes {} axes { name: 'y' } samples { clip $a } samples { clip $b x: 1 } samples { clip $combo y: "
      "1 } }",
      parts);
  parts["poses"] = Composed("pose_asset { poses { name: 'x' clip $b } }", parts);
  AnimationTrack& graph =
      Load(Composed(R"(blueprint { output: 'slot' parameters { name: 'x' } parameters { name: 'y' value: 0.3 }
    nodes { name: 'space' player { asset $space loop: true sync_group: 'g' } }
    nodes { name: 'a' player { asset $a loop: true sync_group: 'g' } }
    nodes { name: 'poses' player { asset $poses } }
    nodes { name: 'add' player { asset $add } }
    nodes { name: 'machine' state_machine { states { name: 'one' node: 'a' } states { name: 'two' node: 'space' }
      transitions { from: 'one' to: 'two' automatic: true } transitions { from: 'two' to: 'one' automatic: true } } }
    nodes { name: 'layer' layer { base: 'machine' layer: 'poses' joints { name: 'Arm' value: 1 } weight { parameter: 'x' } } }
    nodes { name: 'sum' additive { base: 'layer' additive: 'add' } }
    nodes { name: 'slot' slot { input: 'sum' } } })",
                    parts));
  MontageControl* montage =
      Must(graph.player().AddMontage(Composed("montage { slots { segments { clip $combo } } }", parts)));
  AnimationTrack& additive = Load(parts["add"]);
  const size_t before = Allocations();
  ASSERT_GT(before, 0);
  size_t events = 0;
  graph.Play();
  for (int frame = 0; frame < 600; ++frame) {
    graph.player().SetParameter(0, frame % 100 / 100.0);
    if (frame % 250 == 0) montage->Play(1);
    if (frame % 90 == 0) additive.Play();
    events += animator_.Advance(1 / 60.0).events.size();
  }
  EXPECT_EQ(Allocations(), before);
  EXPECT_GT(events, 20);
}

}  // namespace
}  // namespace keyreel
