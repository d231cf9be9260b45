#include "keyreel/playback/sampler.h"

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>

#include "keyreel/playback/world.h"
#include "tests/support/allocations.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

std::vector<float> Sample(const TrackPtr& track, double seconds) {
  std::vector<float> value(track->width());
  SampleTrack(*track, seconds, absl::MakeSpan(value));
  return value;
}

std::vector<float> AboutZ(double degrees, double length = 1) {
  const double half = glm::radians(degrees) / 2;
  return {0, 0, static_cast<float>(std::sin(half) * length), static_cast<float>(std::cos(half) * length)};
}

TrackPtr Turn(std::vector<float> from, const std::vector<float>& to, v1::Easing easing = v1::EASING_LINEAR) {
  from.insert(from.end(), to.begin(), to.end());
  return MakeTrack(kRotationWidth, {0, 1}, std::move(from), {easing});
}

auto IsNear(const std::vector<float>& expected) { return Pointwise(FloatNear(1e-6F), expected); }

std::vector<Transform> PoseAt(const Bundle& bundle, double seconds) {
  std::vector<Transform> pose = RestPose(bundle.skeleton);
  ClipSampler(bundle.skeleton, *bundle.clip).SamplePose(seconds, absl::MakeSpan(pose));
  return pose;
}

TEST(SampleTrack, HoldsOneKeyAtAllTimes) {
  const TrackPtr track = MakeTrack(kVectorWidth, {2}, {1, 2, 3});
  for (const double seconds : {-HUGE_VAL, 0.0, 2.0, 9.0, HUGE_VAL, std::nan("")}) {
    EXPECT_THAT(Sample(track, seconds), ElementsAre(1, 2, 3));
  }
}

TEST(SampleTrack, RunsStraightBetweenTwoKeysAndHoldsOutsideThem) {
  const TrackPtr track = MakeTrack(kCurveWidth, {-1, 3}, {10, 30});
  EXPECT_THAT(Sample(track, -2), ElementsAre(10));
  EXPECT_THAT(Sample(track, 0), ElementsAre(15));
  EXPECT_THAT(Sample(track, 4), ElementsAre(30));
}

TEST(SampleTrack, TakesEachSpansEasingFromTheKeyBeforeIt) {
  const TrackPtr track =
      MakeTrack(kCurveWidth, {0, 1, 2}, {0, 10, 20}, {v1::EASING_STEP, v1::EASING_LINEAR, v1::EASING_STEP});
  EXPECT_THAT(Sample(track, 0.5), ElementsAre(0));
  EXPECT_THAT(Sample(track, 1.5), ElementsAre(15));
}

TEST(SampleTrack, ReadsATimeWithinAMicrosecondOfAKeyAsThatKey) {
  const TrackPtr step = MakeTrack(kCurveWidth, {0, 1, 2}, {0, 10, 20}, {v1::EASING_STEP});
  EXPECT_THAT(Sample(step, 1 - 0.9e-6), ElementsAre(10));
  EXPECT_THAT(Sample(step, 1 - 1.1e-6), ElementsAre(0));
  const TrackPtr jump = MakeTrack(kCurveWidth, {0, 1, 2}, {0, 10, 20}, {v1::EASING_ROBLOX_CONSTANT_IN});
  EXPECT_THAT(Sample(jump, 1 + 0.9e-6), ElementsAre(10));
  EXPECT_THAT(Sample(jump, 1 + 1.1e-6), ElementsAre(20));
}

TEST(SampleTrack, PicksTheNearerOfTwoKeysThatAreBothWithinAMicrosecond) {
  const TrackPtr track = MakeTrack(kCurveWidth, {1, 1 + 1e-7}, {0, 10});
  EXPECT_THAT(Sample(track, 1), ElementsAre(0));
  EXPECT_THAT(Sample(track, 1 + 0.9e-7), ElementsAre(10));
}

TEST(SampleTrack, FindsKeysAtARegularRate) {
  const TrackPtr track =
      Must(Track::Create(kCurveWidth, {KeyTimes::Regular(4, {30000, 1001}, 1), {0, 1, 2, 3}, {v1::EASING_STEP}}));
  EXPECT_THAT(Sample(track, 1.0667333), ElementsAre(2));
  EXPECT_THAT(Sample(track, 1.0667), ElementsAre(1));
}

TEST(SampleTrack, ReproducesACubicPolynomialFromSlopesPerSecond) {
  // y = t^3, whose slope is 3t^2. The slopes outside the span must not count.
  const TrackPtr track =
      Must(Track::Create(kCurveWidth, {KeyTimes::Listed({1, 3}), {1, 27}, {v1::EASING_CUBIC}, {99, 27}, {3, 99}}));
  EXPECT_THAT(Sample(track, 1.5), IsNear({3.375}));
  EXPECT_THAT(Sample(track, 2), IsNear({8}));
}

TEST(SampleTrack, TurnsAtASteadyRate) {
  EXPECT_THAT(Sample(Turn(AboutZ(0), AboutZ(160)), 0.25), IsNear(AboutZ(40)));
  EXPECT_THAT(Sample(Turn(AboutZ(0), AboutZ(0.004)), 0.25), Pointwise(FloatNear(1e-11F), AboutZ(0.001)));
  EXPECT_THAT(Sample(Turn(AboutZ(30), AboutZ(30)), 0.25), IsNear(AboutZ(30)));
}

TEST(SampleTrack, TurnsTheShorterWay) {
  EXPECT_THAT(Sample(Turn(AboutZ(0), AboutZ(280)), 0.25), IsNear(AboutZ(-20)));
  EXPECT_THAT(Sample(Turn(AboutZ(30), AboutZ(30, -1)), 0.5), IsNear(AboutZ(30)));
}

TEST(SampleTrack, NormalisesRotationsOfAnyLength) {
  const TrackPtr track = Turn(AboutZ(20, 1e-35), AboutZ(100, 1e38));
  EXPECT_THAT(Sample(track, 0), IsNear(AboutZ(20)));
  EXPECT_THAT(Sample(track, 0.25), IsNear(AboutZ(40)));
  EXPECT_THAT(Sample(track, 1), IsNear(AboutZ(100)));
}

TEST(SampleTrack, BlendsCubicRotationsByComponentAndThenNormalises) {
  const auto cubic = [](std::vector<float> values) {
    const std::vector<float> flat(values.size());
    return Must(
        Track::Create(kRotationWidth, {KeyTimes::Listed({0, 1}), std::move(values), {v1::EASING_CUBIC}, flat, flat}));
  };
  // A quarter of the way along, the keys weigh 27/32 and 5/32.
  const float length = std::hypot(27.F, 5.F);
  EXPECT_THAT(Sample(cubic({0, 0, 0, 1, 0, 0, 1, 0}), 0.25), IsNear({0, 0, 5 / length, 27 / length}));
  EXPECT_THAT(Sample(cubic({0, 0, 0, 1, 0, 0, 0, -1}), 0.5), IsNear({0, 0, 0, 1}));
}

TEST(SampleTrack, PlaysRobloxEasingsAsMeasuredInTheGame) {
  const std::map<v1::Easing, std::vector<float>> measured = {
      {v1::EASING_ROBLOX_LINEAR_IN, {.2F, .5F, .8F}},
      {v1::EASING_ROBLOX_LINEAR_OUT, {.2F, .5F, .8F}},
      {v1::EASING_ROBLOX_LINEAR_IN_OUT, {.2F, .5F, .8F}},
      {v1::EASING_ROBLOX_CONSTANT_IN, {1, 1, 1}},
      {v1::EASING_ROBLOX_CONSTANT_OUT, {0, 0, 0}},
      {v1::EASING_ROBLOX_CONSTANT_IN_OUT, {0, 1, 1}},
      {v1::EASING_ROBLOX_CUBIC_IN, {.488F, .875F, .992F}},
      {v1::EASING_ROBLOX_CUBIC_OUT, {.008F, .125F, .512F}},
      {v1::EASING_ROBLOX_CUBIC_IN_OUT, {.032F, .5F, .968F}},
      {v1::EASING_ROBLOX_CUBIC_V2_IN, {.008F, .125F, .512F}},
      {v1::EASING_ROBLOX_CUBIC_V2_OUT, {.488F, .875F, .992F}},
      {v1::EASING_ROBLOX_CUBIC_V2_IN_OUT, {.032F, .5F, .968F}},
      {v1::EASING_ROBLOX_BOUNCE_IN, {.060F, .234F, .698F}},
      {v1::EASING_ROBLOX_BOUNCE_OUT, {.303F, .766F, .940F}},
      {v1::EASING_ROBLOX_BOUNCE_IN_OUT, {.114F, .5F, .545F}},
      {v1::EASING_ROBLOX_ELASTIC_IN, {-.002F, -.016F, -.125F}},
      {v1::EASING_ROBLOX_ELASTIC_OUT, {1.125F, 1.016F, 1.002F}},
      // Only this one's period has been measured; the values are worked out from that.
      {v1::EASING_ROBLOX_ELASTIC_IN_OUT, {-.004F, .5F, 1.004F}},
  };
  for (const auto& [easing, expected] : measured) {
    SCOPED_TRACE(v1::Easing_Name(easing));
    const TrackPtr track = MakeTrack(kCurveWidth, {0, 1}, {0, 1}, {easing});
    const std::vector<float> played = {Sample(track, 0.2)[0], Sample(track, 0.5)[0], Sample(track, 0.8)[0]};
    EXPECT_THAT(played, Pointwise(FloatNear(0.00051F), expected));
    EXPECT_THAT(Sample(track, 0), ElementsAre(0));
    EXPECT_THAT(Sample(track, 1), ElementsAre(1));
  }
}

TEST(SampleTrack, TurnsPastAKeyWhenTheEasingOvershoots) {
  EXPECT_THAT(Sample(Turn(AboutZ(0), AboutZ(80), v1::EASING_ROBLOX_ELASTIC_OUT), 0.2), IsNear(AboutZ(90)));
  EXPECT_THAT(Sample(Turn(AboutZ(0), AboutZ(80), v1::EASING_ROBLOX_ELASTIC_IN), 0.8), IsNear(AboutZ(-10)));
}

TEST(SampleTrack, StaysFiniteWhenHugeKeysOvershoot) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const TrackPtr track = MakeTrack(kCurveWidth, {0, 1}, {-kLargest, kLargest}, {v1::EASING_ROBLOX_ELASTIC_OUT});
  EXPECT_THAT(Sample(track, 0.2), ElementsAre(kLargest));
}

TEST(ClipSampler, LeavesThePoseAloneWhenThereAreNoKeys) {
  const std::vector<Transform> pose = PoseAt({.skeleton = ArmSkeleton(), .clip = Clip{}}, 0.5);
  const Transform up{.translation = {0, 1, 0}};
  EXPECT_THAT(pose, ElementsAre(Transform{}, up, up));
}

TEST(ClipSampler, ReplacesOnlyTheChannelsThatHaveTracks) {
  Bundle wave = WaveBundle(90);
  wave.clip->tracks[{"Hand", v1::CHANNEL_SCALE}] = MakeTrack(kVectorWidth, {0}, {2, 3, 4});
  wave.clip->tracks[{"Tail", v1::CHANNEL_SCALE}] = MakeTrack(kVectorWidth, {0}, {9, 9, 9});
  const std::vector<Transform> pose = PoseAt(wave, 0.5);
  EXPECT_EQ(pose[0], (Transform{.translation = {0.5, 0, 0}}));
  EXPECT_EQ(pose[1].translation, glm::vec3(0, 1, 0));
  EXPECT_NEAR(pose[1].rotation.z, AboutZ(45)[2], 1e-6);
  EXPECT_EQ(pose[2], (Transform{.translation = {0, 1, 0}, .scale = {2, 3, 4}}));
}

TEST(ClipSampler, ClampsTimeToTheClipEvenIfItLoopsOrHasKeysOutside) {
  Bundle wave = WaveBundle();
  wave.clip->settings.set_loop(true);
  wave.clip->tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {-1, 3}, {-1, 0, 0, 3, 0, 0});
  EXPECT_EQ(PoseAt(wave, -5)[0].translation.x, 0);
  EXPECT_EQ(PoseAt(wave, std::nan(""))[0].translation.x, 0);
  EXPECT_EQ(PoseAt(wave, 2.5)[0].translation.x, 1);
}

TEST(ClipSampler, LeavesAJointAloneUntilItsFirstKeyOnlyIfTheClipSaysSo) {
  Bundle wave = WaveBundle();
  wave.clip->tracks[{"Hand", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0.5}, {0, 7, 0});
  EXPECT_EQ(PoseAt(wave, 0.25)[2].translation.y, 7);
  wave.clip->tracks_start_at_first_key = true;
  EXPECT_EQ(PoseAt(wave, 0.25)[2].translation.y, 1);
  EXPECT_EQ(PoseAt(wave, 0.5 - 0.9e-6)[2].translation.y, 7);
}

TEST(ClipSampler, SamplesCurvesInNameOrderAfterTheClipIsGone) {
  const ClipSampler sampler = [] {
    Clip clip{.length = 1};
    clip.curves["Smile"] = MakeTrack(kCurveWidth, {0, 2}, {0, 1});
    clip.curves["Blink"] = MakeTrack(kCurveWidth, {0}, {0.25});
    return ClipSampler(ArmSkeleton(), clip);
  }();
  std::array<float, 2> values{};
  sampler.SampleCurves(2, absl::MakeSpan(values));
  EXPECT_THAT(sampler.curve_names(), ElementsAre("Blink", "Smile"));
  EXPECT_THAT(values, ElementsAre(0.25, 0.5));
}

TEST(ClipSampler, DoesNotAllocateWhileSampling) {
  Bundle wave = WaveBundle();
  wave.clip->curves["Smile"] =
      Must(Track::Create(kCurveWidth, {KeyTimes::Regular(2, {1, 1}), {0, 1}, {v1::EASING_CUBIC}, {0, 0}, {0, 0}}));
  const size_t at_start = Allocations();
  const ClipSampler sampler(wave.skeleton, *wave.clip);
  std::vector<Transform> pose = RestPose(wave.skeleton);
  std::vector<WorldTransform> world(pose.size());
  std::array<float, 1> curves{};
  const size_t before = Allocations();
  ASSERT_GT(before, at_start) << "allocations are not being counted";
  for (const double seconds : {-1.0, 0.0, 0.3, 1.0, 2.0}) {
    sampler.SamplePose(seconds, absl::MakeSpan(pose));
    sampler.SampleCurves(seconds, absl::MakeSpan(curves));
    LocalToWorld(wave.skeleton, pose, absl::MakeSpan(world));
  }
  EXPECT_EQ(Allocations(), before);
}

}  // namespace
}  // namespace keyreel
