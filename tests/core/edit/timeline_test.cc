#include "keyreel/edit/timeline.h"

#include <cmath>
#include <memory>

#include "keyreel/edit/keyframes.h"
#include "tests/core/edit/edit_fixture.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class TimelineEdit : public EditFixture {
 protected:
  // Lifts Root by 1 m over the second.
  void AddLift() {
    clip().layers = {{"fix", false, {{kRootMove, MakeTrack(kVectorWidth, {0, 1}, {0, 0, 0, 0, 1, 0})}}}};
  }

  void MakeAdditive(int frame) {
    clip().settings.set_additive_anim_type(v1::ADDITIVE_TYPE_LOCAL_SPACE);
    clip().settings.set_ref_pose_type(v1::BASE_POSE_LOCAL_ANIM_FRAME);
    clip().settings.set_ref_frame_index(frame);
  }

  // t squared.
  void AddParabola() {
    clip().curves["Smile"] =
        Must(Track::Create(1, {KeyTimes::Listed({0, 1}), {0, 1}, {v1::EASING_CUBIC}, {0, 2}, {0, 2}}));
  }
};

TEST_F(TimelineEdit, TrimCutsLayersCurvesEventsAndTheBaseFrameAlike) {
  AddLift();
  AddParabola();
  MakeAdditive(15);
  clip().events = {{.name = "trail", .time = 0, .duration = 0.5},
                   {.name = "over", .time = 0.1, .duration = 0.1},
                   {"step", 0.5},
                   {.name = "glow", .time = 0.7, .duration = 0.3},
                   {"late", 0.9}};
  Keep(Trim(clip(), skeleton(), 0.2, 0.8, &warnings_));
  EXPECT_EQ(clip().length, 0.6);
  EXPECT_EQ(clip().first_frame, 6);
  EXPECT_EQ(clip().settings.ref_frame_index(), 9);
  EXPECT_THAT(At("Root", 0.1), IsAt(0.3, 0.3, 0));
  EXPECT_THAT(TimesOf(clip().curves["Smile"]), ElementsAre(0, 0.6));
  EXPECT_FLOAT_EQ(ValueAt(clip().curves["Smile"], 0.3), 0.25);
  EXPECT_THAT(clip().events, ElementsAre(Event{.name = "trail", .time = 0, .duration = 0.3}, Event{"step", 0.3},
                                         Event{.name = "glow", .time = 0.5, .duration = 0.1}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("\"late\" and \"over\"")));
  Keep(Trim(clip(), skeleton(), 0.4, 0.6, &warnings_));
  EXPECT_THAT(warnings_, testing::Contains(HasSubstr("ref_frame_index is the nearest, 0")));
}

TEST_F(TimelineEdit, TrimLeavesNoKeyframeOutsideAnEasedSpan) {
  bundle_ = Must(FromKeyframes({{.time = 0, .poses = {Slide("Root", 0, v1::EASING_ROBLOX_CUBIC_V2_IN)}},
                                {.time = 1, .poses = {Slide("Root", 1)}}}));
  Keep(Trim(clip(), skeleton(), 0.2, 0.8));
  EXPECT_THAT(At("Root", 0.3), IsAt(0.125, 0, 0, 1e-4));
  const std::vector<Keyframe> keyframes = Must(ToKeyframes(clip(), skeleton(), &warnings_));
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_EQ(keyframes.front().time, 0);
  EXPECT_EQ(keyframes.back().time, 0.6);
  EXPECT_EQ(keyframes.size(), clip().keyframes.size());
}

TEST_F(TimelineEdit, TrimPastTheEndsHoldsThePoseAndNotKeysThatNeverPlayed) {
  clip().length = 0.5;
  Keep(Trim(clip(), skeleton(), -1, 2, &warnings_));
  EXPECT_THAT(At("Root", 0.5), IsAt(0, 0, 0));
  EXPECT_THAT(At("Root", 1.25), IsAt(0.25, 0, 0));
  EXPECT_THAT(At("Root", 3), IsAt(0.5, 0, 0));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("holds its pose")));
  EXPECT_ERROR(Trim(clip(), skeleton(), 30, 60), kInvalidArgument, "Give a range within it");
  EXPECT_ERROR(Trim(clip(), skeleton(), 2, 1), kInvalidArgument, "not after the end");
  EXPECT_ERROR(Trim(clip(), skeleton(), NAN, 1), kInvalidArgument, "cannot run from");
}

TEST_F(TimelineEdit, RetimeScalesTimesDurationsAndSlopes) {
  AddLift();
  AddParabola();
  MakeAdditive(15);
  clip().events = {{.name = "trail", .time = 0.2, .duration = 0.5}};
  Keep(Retime(clip(), 2, &warnings_));
  EXPECT_THAT(At("Root", 0.5), IsAt(0.25, 0.25, 0));
  EXPECT_FLOAT_EQ(ValueAt(clip().curves["Smile"], 1), 0.25);
  EXPECT_THAT(clip().events, ElementsAre(Event{.name = "trail", .time = 0.4, .duration = 1}));
  EXPECT_EQ(clip().settings.ref_frame_index(), 30);
  EXPECT_THAT(warnings_, IsEmpty());
  for (const double length : {0.0, -1.0, 1e9, double{NAN}}) {
    EXPECT_ERROR(Retime(clip(), length), kInvalidArgument, "Give a length above 0");
  }
}

TEST_F(TimelineEdit, ReverseTurnsEasingsTangentsAndNotifyStatesRound) {
  AddParabola();
  MakeAdditive(6);
  clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 0.4, 1}, {0, 0, 0, 1, 0, 0, 3, 0, 0},
                                       {v1::EASING_ROBLOX_CUBIC_V2_IN, v1::EASING_STEP, v1::EASING_LINEAR});
  clip().events = {{.name = "trail", .time = 0.1, .duration = 0.8}, {"step", 0.3}, {"end", 1}};
  Keep(Reverse(clip(), skeleton(), &warnings_));
  EXPECT_THAT(At("Root", 0), IsAt(3, 0, 0));
  EXPECT_THAT(At("Root", 0.01), IsAt(1, 0, 0));
  EXPECT_THAT(At("Root", 0.8), IsAt(0.125, 0, 0));
  EXPECT_EQ(clip().tracks[kRootMove]->easing(1), v1::EASING_ROBLOX_CUBIC_V2_OUT);
  EXPECT_FLOAT_EQ(ValueAt(clip().curves["Smile"], 0.25), 0.5625);
  EXPECT_THAT(clip().events,
              ElementsAre(Event{"end", 0}, Event{.name = "trail", .time = 0.1, .duration = 0.8}, Event{"step", 0.7}));
  EXPECT_EQ(clip().settings.ref_frame_index(), 24);
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(TimelineEdit, ReversingTwiceGivesBackTheKeys) {
  AddParabola();
  clip().curves["Blink"] = MakeTrack(kCurveWidth, {0, 0.1, 0.7}, {0, 1, 0}, {v1::EASING_STEP});
  const Bundle before = bundle_;
  Keep(Reverse(Must(Reverse(clip(), skeleton())), skeleton()));
  EXPECT_EQ(Difference(before, bundle_), "");
}

TEST_F(TimelineEdit, ResampleKeysEveryFrameAndKeepsALayersKeys) {
  AddLift();
  MakeAdditive(15);
  clip().length = 0.9;
  clip().settings.set_interpolation(v1::INTERPOLATION_STEP);
  clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 0.6, 1}, {0, 0, 0, 1, 0, 0, 2, 0, 0});
  AddParabola();
  const TrackPtr lift = clip().layers[0].tracks[kRootMove];
  Keep(Resample(clip(), {4, 1}, &warnings_));
  EXPECT_THAT(TimesOf(clip().tracks[kRootMove]), ElementsAre(0, 0.25, 0.5, 0.75, 0.9));
  EXPECT_THAT(clip().tracks[kRootMove]->keys().values, ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0));
  EXPECT_FLOAT_EQ(clip().curves["Smile"]->value(3)[0], 0.5625);
  EXPECT_EQ(clip().layers[0].tracks[kRootMove], lift);
  EXPECT_EQ(clip().settings.ref_frame_index(), 2);
  EXPECT_EQ(Must(Resample(clip(), {4, 1})).tracks, clip().tracks);
  EXPECT_ERROR(Resample(clip(), {0, 1}), kInvalidArgument, "has a zero");
  EXPECT_ERROR(Resample(clip(), {4000000000, 1}), kInvalidArgument, "frames at that rate");
}

TEST_F(TimelineEdit, ClosingALoopSpreadsTheDifferenceAndKeepsTheTravel) {
  clip().tracks[kRootMove] = MakeTrack(kVectorWidth, {0, 0.5, 1}, {0, 0, 0, 0.5, 1, 0, 1, 0.4, 0});
  clip().tracks[kArmTurn] = Turns({0, 0.5, 1}, {Turn(0), Turn(100), Turn(20)});
  clip().curves["Closed"] = MakeTrack(kCurveWidth, {0, 0.5, 0.7}, {1, 0, 1});
  AddParabola();
  const Clip before = clip();
  Keep(CloseLoop(before, skeleton()));
  EXPECT_TRUE(clip().settings.loop());
  EXPECT_THAT(At("Hand", 0.5), IsAt(-0.5, 1.8, 0));
  EXPECT_THAT(At("Hand", 1), IsAt(1, 2, 0));
  // t squared, less t.
  EXPECT_FLOAT_EQ(ValueAt(clip().curves["Smile"], 0.25), -0.1875);
  EXPECT_EQ(clip().curves["Closed"], before.curves.at("Closed"));

  Keep(CloseLoop(before, skeleton(), {.blend = 0.25, .keep = LoopOptions::kNothing}));
  EXPECT_THAT(At("Root", 0.75), IsAt(0.75, 0.7, 0));
  EXPECT_THAT(At("Hand", 1), IsAt(0, 2, 0));
  EXPECT_ERROR(CloseLoop(before, skeleton(), {.blend = 2}), kInvalidArgument, "up to the clip's 1 s");
}

TEST_F(TimelineEdit, ALoopCanKeepItsTurningButNotItsTilt) {
  clip().tracks.erase(kArmTurn);
  clip().tracks[kRootTurn] = Turns({0, 1}, {Turn(0), Turn(90, {0, 1, 0}) * Turn(20)});
  Keep(CloseLoop(clip(), skeleton(), {.keep = LoopOptions::kTravelAndTurning}));
  EXPECT_THAT(At("Hand", 1), IsAt(1, 2, 0));
  EXPECT_THAT(WorldAt(bundle_, "Root", 1).basis[2], IsAt(1, 0, 0));
}

TEST_F(TimelineEdit, EachCopesWithNoLengthOneKeyAndNoTracks) {
  const TrackPtr held = MakeTrack(kVectorWidth, {0}, {1, 2, 3});
  for (const double length : {0.0, 1.0}) {
    for (const Clip& still : {Clip{.length = length}, Clip{.length = length, .tracks = {{kRootMove, held}}}}) {
      for (const auto& edited : {Trim(still, skeleton(), length / 2, length), Retime(still, 3),
                                 Reverse(still, skeleton()), Resample(still, {24, 1}), CloseLoop(still, skeleton())}) {
        Keep(edited);
        EXPECT_EQ(clip().tracks, still.tracks);
      }
      EXPECT_EQ(Must(Retime(still, 3)).length, 3);
    }
  }
  Keep(Trim(*WaveBundle().clip, skeleton(), 0.5, 0.5));
  EXPECT_EQ(clip().tracks[kRootMove]->size(), 1);
  EXPECT_THAT(At("Root", 0), IsAt(0.5, 0, 0));
}

TEST_F(TimelineEdit, EachRefusesACompressedClip) {
  clip() = {.length = 1, .compressed = std::make_shared<const std::string>("cooked")};
  for (const auto& edited : {Trim(clip(), skeleton(), 0, 1), Retime(clip(), 3), Reverse(clip(), skeleton()),
                             Resample(clip(), {24, 1}), CloseLoop(clip(), skeleton())}) {
    EXPECT_ERROR(edited, kFailedPrecondition, "compressed");
  }
}

// `source` gives the time in `before` that a time in `clip` shows.
template <typename Source>
void ExpectSameMotion(const Bundle& before, const Clip& clip, Source source, double tolerance) {
  const Bundle after{.skeleton = before.skeleton, .clip = clip};
  ASSERT_EQ(Validate(after), absl::OkStatus());
  for (int sample = 0; sample <= 61; ++sample) {
    const double time = clip.length * sample / 61;
    ASSERT_LT(Gap(WorldAt(before, "Root", source(time)), WorldAt(after, "Root", time)), tolerance) << time;
    ASSERT_NEAR(ValueAt(before.clip->curves.at("Smile"), source(time)), ValueAt(clip.curves.at("Smile"), time),
                tolerance);
  }
}

TEST(Timeline, AnyClipShowsTheSamePosesAtTheirNewTimes) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    const Bundle bundle = RandomBundle(random);
    const Clip& clip = *bundle.clip;
    ExpectSameMotion(
        bundle, Must(Reverse(clip, bundle.skeleton)), [](double time) { return 1 - time; }, 1e-5);
    ExpectSameMotion(
        bundle, Must(Retime(clip, 2.5)), [](double time) { return time / 2.5; }, 1e-5);
    // 0.1 mm for each of two translations, and 0.01 degrees for each of two rotations at up to 2.7 m and 1 m.
    const Clip trimmed = Must(Trim(clip, bundle.skeleton, 0.237, 0.613));
    ExpectSameMotion(
        bundle, trimmed, [](double time) { return time + 0.237; }, 2e-4 + 3.7 * glm::radians(0.01));
    EXPECT_LE(LastKeyTime(trimmed), trimmed.length);
    const Bundle loop{.skeleton = bundle.skeleton,
                      .clip = Must(CloseLoop(clip, bundle.skeleton, {0.35, LoopOptions::kNothing}))};
    EXPECT_LT(Gap(WorldAt(bundle, "Hand", 0), WorldAt(loop, "Hand", 1)), 1e-5);
  }
}

}  // namespace
}  // namespace keyreel
