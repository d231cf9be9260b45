#include "keyreel/edit/merge.h"

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/edit/cut.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "tests/core/edit/edit_fixture.h"

namespace keyreel {
namespace {

using testing::ElementsAre;

// A key each tenth of a second, at 0 but for `bumps`, which are by tenth.
TrackPtr Bumpy(int width, const std::map<int, float>& bumps, v1::Easing easing = v1::EASING_LINEAR) {
  std::vector<double> times;
  std::vector<float> values(size_t{11} * width);
  for (int tenth = 0; tenth <= 10; ++tenth) times.push_back(tenth / 10.0);
  for (const auto& [tenth, value] : bumps) values[static_cast<size_t>(tenth) * width] = value;
  return MakeTrack(width, times, values, {easing});
}

std::string DigestOf(const Clip& clip) {
  return ClipDigest(Split({.skeleton = ArmSkeleton(), .clip = clip}).manifest.clip());
}

class MergeTest : public testing::Test {
 protected:
  void SetUp() override {
    base_.tracks[kRootMove] = Bumpy(3, {});
    ours_ = theirs_ = base_;
  }

  Merged Try(const MergeChoices& choices) const { return Must(Merge(ArmSkeleton(), base_, ours_, theirs_, choices)); }
  std::string Conflicts(const MergeChoices& choices = {}) const { return ListConflicts(Try(choices).conflicts); }
  Clip Result(const MergeChoices& choices = {}) const {
    EXPECT_EQ(Conflicts(choices), "");
    return Try(choices).clip;
  }

  Clip base_ = *WaveBundle().clip;
  Clip ours_;
  Clip theirs_;
};

TEST_F(MergeTest, TakesEachJointBitForBitFromTheSideThatChangedIt) {
  ours_.tracks[kRootMove] = Bumpy(3, {{5, 1e-6F}});
  theirs_.tracks[kArmTurn] = Turns({0}, {Turn(10)});
  EXPECT_EQ(Result().tracks, (std::map<TrackTarget, TrackPtr>{{kRootMove, ours_.tracks[kRootMove]},
                                                              {kArmTurn, theirs_.tracks[kArmTurn]}}));
}

TEST_F(MergeTest, JoinsSeparateRangesOfOneJointEvenWhereTheyTouch) {
  ours_.tracks[kRootMove] = Bumpy(3, {{0, 1}, {4, 2}});
  theirs_.tracks[kRootMove] = Bumpy(3, {{6, 3}, {10, 4}});
  EXPECT_EQ(Result().tracks[kRootMove]->digest(), Bumpy(3, {{0, 1}, {4, 2}, {6, 3}, {10, 4}})->digest());
}

TEST_F(MergeTest, JoinsNeighbouringSteps) {
  base_.tracks[kRootMove] = Bumpy(3, {}, v1::EASING_STEP);
  ours_.tracks[kRootMove] = Bumpy(3, {{4, 2}}, v1::EASING_STEP);
  theirs_.tracks[kRootMove] = Bumpy(3, {{5, 3}}, v1::EASING_STEP);
  EXPECT_EQ(Result().tracks[kRootMove]->digest(), Bumpy(3, {{4, 2}, {5, 3}}, v1::EASING_STEP)->digest());
}

TEST_F(MergeTest, AnOverlapNamesTheJointAndTimesAndIsSettledOnlyThere) {
  ours_.tracks[kRootMove] = Bumpy(3, {{1, 1}, {4, 2}, {5, 2}});
  theirs_.tracks[kRootMove] = Bumpy(3, {{5, 3}, {9, 4}});
  EXPECT_EQ(Conflicts(), "joint \"Root\" at 0.4-0.6 s");
  EXPECT_EQ(Result({.ours = {"Root"}}).tracks[kRootMove]->digest(),
            Bumpy(3, {{1, 1}, {4, 2}, {5, 2}, {9, 4}})->digest());
  EXPECT_EQ(Result({.ours = {"all"}, .theirs = {"joints"}}).tracks[kRootMove]->digest(),
            Bumpy(3, {{1, 1}, {5, 3}, {9, 4}})->digest());
  EXPECT_ERROR(Merge(ArmSkeleton(), base_, ours_, theirs_, {{"Root"}, {"Root"}}), kInvalidArgument, "both ours and");
}

TEST_F(MergeTest, MovingAJointWhileAnotherTurnsItIsAConflict) {
  ours_.tracks[kRootMove] = Bumpy(3, {{5, 1}});
  theirs_.tracks[kRootTurn] = Turns({0.5, 0.7, 0.9}, {Turn(0), Turn(20), Turn(0)});
  EXPECT_EQ(Conflicts(), "joint \"Root\" at 0.5-0.6 s");
}

TEST_F(MergeTest, TheSameEditOnBothSidesIsNoConflict) {
  ours_.tracks[kRootMove] = Bumpy(3, {{2, 1}, {8, 2}});
  theirs_.tracks[kRootMove] = Bumpy(3, {{2, 1.00001F}, {5, 3}});
  const TrackPtr merged = Result().tracks[kRootMove];
  EXPECT_NEAR(ValueAt(merged, 0.2), 1, 1e-4);
  EXPECT_EQ(ValueAt(merged, 0.5), 3);
  EXPECT_EQ(ValueAt(merged, 0.8), 2);
  theirs_.tracks[kRootMove] = Bumpy(3, {{2, 1}, {3, 5}, {4, 3}});
  ours_.tracks[kRootMove] = Bumpy(3, {{0, 4}, {2, 1}, {3, 5}, {4, 3}, {6, 2}});
  EXPECT_EQ(Result().tracks[kRootMove], ours_.tracks[kRootMove]);
}

TEST_F(MergeTest, ARetimeCombinesWithSettingsButNotWithAnEdit) {
  theirs_.length = 2;
  theirs_.tracks[kArmTurn] = Turns({0, 2}, {Turn(0), Turn(90)});
  ours_.settings.set_loop(true);
  EXPECT_EQ(Result().length, 2);
  EXPECT_TRUE(Result().settings.loop());

  ours_.tracks[kRootMove] = Bumpy(3, {{5, 1}});
  ours_.events = {{"Step", 0.25}};
  EXPECT_EQ(Conflicts(), "joint \"Root\" at 0.4-0.6 s; event \"Step\" at 0.25 s");
  EXPECT_TRUE(Try({}).conflicts[0].retimed());
  const Clip mixed = Result({.ours = {"Step"}, .theirs = {"Root"}});
  EXPECT_EQ(mixed.length, 2);
  EXPECT_EQ(mixed.tracks, theirs_.tracks);
  EXPECT_EQ(mixed.events, ours_.events);
  EXPECT_EQ(DigestOf(Result({.ours = {"all"}})), DigestOf(ours_));
  ours_.length = 3;
  EXPECT_EQ(Conflicts(), "property \"length\"");
}

TEST_F(MergeTest, CombinesCurvesButNotARemovalWithAnEdit) {
  base_.curves = {{"Blink", Bumpy(1, {})}, {"Smile", Bumpy(1, {})}};
  ours_.curves = {{"Frown", Bumpy(1, {{1, 1}})}, {"Smile", Bumpy(1, {{2, 1}})}};
  ours_.curve_kinds["Frown"] = v1::CURVE_KIND_MORPH;
  theirs_.curves = {{"Blink", Bumpy(1, {})}, {"Smile", Bumpy(1, {{7, 1}})}};
  Clip merged = Result();
  EXPECT_THAT(merged.curves, ElementsAre(testing::Key("Frown"), testing::Key("Smile")));
  EXPECT_EQ(merged.curves["Smile"]->digest(), Bumpy(1, {{2, 1}, {7, 1}})->digest());
  EXPECT_EQ(merged.curve_kinds, ours_.curve_kinds);
  theirs_.curves["Blink"] = Bumpy(1, {{3, 1}});
  EXPECT_EQ(Conflicts(), "curve \"Blink\"");
  EXPECT_TRUE(Result({.theirs = {"curves"}}).curves.contains("Blink"));
}

TEST_F(MergeTest, CombinesEventsButNotTwoMovesOfOne) {
  base_.events = {{"Step", 0.1}, {"Step", 0.6}};
  ours_.events = {{"Step", 0.2}, {"Step", 0.6}, {"Clap", 0.8}};
  theirs_.events = {{"Step", 0.1}, {"Step", 0.7}};
  EXPECT_EQ(Result().events, (std::vector<Event>{{"Step", 0.2}, {"Step", 0.7}, {"Clap", 0.8}}));
  theirs_.events = {{"Step", 0.3}, {"Step", 0.6}};
  EXPECT_EQ(Conflicts(), "event \"Step\" at 0.1 s");
  EXPECT_EQ(Result({.theirs = {"Step"}}).events, (std::vector<Event>{{"Step", 0.3}, {"Step", 0.6}, {"Clap", 0.8}}));
}

TEST_F(MergeTest, CombinesSettingsAndTheEntriesOfTheirLists) {
  ours_.settings.set_loop(true);
  ours_.settings.add_meta_data()->set_name("b");
  theirs_.settings.set_rate_scale(2);
  theirs_.settings.add_meta_data()->set_name("a");
  EXPECT_EQ(Result().settings.ShortDebugString(),
            "loop: true rate_scale: 2 meta_data { name: \"a\" } meta_data { name: \"b\" }");
  ours_.settings.set_rate_scale(3);
  EXPECT_EQ(Conflicts(), "setting \"rate_scale\"");
  EXPECT_EQ(Result({.theirs = {"settings"}}).settings.rate_scale(), 2);
}

TEST_F(MergeTest, CombinesKeyLayersAndKeepsTheKeyframeListInStep) {
  base_.layers = {{"fix"}};
  base_.keyframes.resize(1);
  ours_ = theirs_ = base_;
  ours_.layers[0].muted = true;
  ours_.keyframes[0].set_opaque("ours");
  ours_.events = {{"Step", 0.25}};
  theirs_.layers = {{"fix", false, {{kArmTurn, Turns({0}, {Turn(5)})}}}, {"more"}};
  theirs_.curves["Smile"] = MakeTrack(1, {0.75}, {1});
  const Clip merged = Result();
  ASSERT_EQ(merged.layers.size(), 2);
  EXPECT_TRUE(merged.layers[0].muted);
  EXPECT_EQ(merged.layers[0].tracks, theirs_.layers[0].tracks);
  EXPECT_EQ(merged.keyframes[0].opaque(), "ours");
  EXPECT_THAT(KeyframeTimes(merged), testing::IsSupersetOf({0.25, 0.75}));
  ours_.layers.clear();
  EXPECT_EQ(Conflicts(), "layer \"fix\"");
}

// Changes the keys that lie from `start` to `end`, after adding one at each end that leaves the motion as it is.
void Disturb(double start, double end, std::mt19937& random, TrackPtr& track, bool holds) {
  LooseKeys keys = Must(DivideAt(*track, {start, (start + end) / 2, end}, holds, {}));
  for (LooseKey& key : keys) {
    if (key.time > start + 1e-3 && key.time < end - 1e-3) key.value[random() % std::min(track->width(), 3)] += 0.5F;
  }
  track = Must(Tighten(track->width(), keys, {}, nullptr));
}

Clip RandomEdit(Clip clip, std::mt19937& random) {
  const auto sometimes = [&](unsigned one_in) { return random() % one_in == 0; };
  const auto disturb = [&](TrackPtr& track) {
    const double start = static_cast<double>(random() % 8) / 10;
    if (sometimes(2)) Disturb(start, start + 0.2, random, track, false);
  };
  for (auto& [target, track] : clip.tracks) disturb(track);
  for (auto& [name, curve] : clip.curves) disturb(curve);
  for (KeyLayer& layer : clip.layers) disturb(layer.tracks.begin()->second);
  if (sometimes(6)) clip.tracks.erase(kArmTurn);
  if (sometimes(6)) clip.curves.clear();
  if (sometimes(6)) clip.layers.clear();
  if (sometimes(4)) clip.layers.push_back({"new" + std::to_string(random())});
  if (sometimes(4)) clip.events.erase(clip.events.begin());
  if (sometimes(2))
    clip.events.push_back({sometimes(2) ? "Step" : "Clap", sometimes(2) ? 0.8 : 0.9, sometimes(2) ? "x" : ""});
  if (sometimes(3)) clip.settings.set_rate_scale(static_cast<double>(1 + random() % 3));
  if (sometimes(3)) clip.settings.add_meta_data()->set_name(sometimes(2) ? "a" : "b");
  if (sometimes(8)) clip.settings.set_interpolation(v1::INTERPOLATION_STEP);
  if (sometimes(8)) clip.length = static_cast<double>(2 + random() % 2);
  return clip;
}

Clip RandomBase(std::mt19937& random) {
  Clip clip = *RandomBundle(random).clip;
  clip.events = {{"Step", 0.1}, {"Clap", 0.1}, {"Step", 0.5}};
  return clip;
}

RC_GTEST_PROP(MergeProperty, WithAnUnchangedSideGivesTheOther, (unsigned seed)) {
  std::mt19937 random(seed);
  for (int round = 0; round < 5; ++round) {
    const Clip base = RandomBase(random);
    const Clip edited = RandomEdit(base, random);
    for (const Merged& merged :
         {Must(Merge(ArmSkeleton(), base, edited, base)), Must(Merge(ArmSkeleton(), base, base, edited)),
          Must(Merge(ArmSkeleton(), base, edited, edited))}) {
      RC_ASSERT(merged.conflicts.empty());
      RC_ASSERT(DigestOf(merged.clip) == DigestOf(edited));
    }
  }
}

RC_GTEST_PROP(MergeProperty, IsSymmetric, (unsigned seed)) {
  std::mt19937 random(seed);
  for (int round = 0; round < 2; ++round) {
    const Clip base = RandomBase(random);
    const Clip a = RandomEdit(base, random);
    const Clip b = RandomEdit(base, random);
    for (const std::vector<std::string>& wins : {std::vector<std::string>(), {"all"}, {"joints", "events"}}) {
      const Merged one = Must(Merge(ArmSkeleton(), base, a, b, {.ours = wins}));
      const Merged other = Must(Merge(ArmSkeleton(), base, b, a, {.theirs = wins}));
      RC_ASSERT(ListConflicts(one.conflicts) == ListConflicts(other.conflicts));
      if (wins.size() == 1) RC_ASSERT(one.conflicts.empty());
      if (one.conflicts.empty()) RC_ASSERT(DigestOf(one.clip) == DigestOf(other.clip));
    }
  }
}

RC_GTEST_PROP(MergeProperty, PlaysAsEachSideWhereThatSideWasEdited, (unsigned seed)) {
  std::mt19937 random(seed);
  for (int round = 0; round < 5; ++round) {
    const Clip base = *RandomBundle(random).clip;
    Clip early = base;
    Clip late = base;
    const bool holds = base.settings.interpolation() == v1::INTERPOLATION_STEP;
    // Both keep to keys of the base, since a key in the middle of a curved span changes all of that span.
    const TrackTarget target = random() % 2 == 0 ? kRootMove : kRootTurn;
    const std::vector<double> times = TimesOf(base.tracks.at(target));
    if (times.size() < 3) continue;
    const double middle = times[times.size() / 2];
    Disturb(times.front(), middle, random, early.tracks[target], holds);
    Disturb(middle, times.back(), random, late.tracks[target], holds);
    const Merged merged = Must(Merge(ArmSkeleton(), base, early, late));
    RC_ASSERT(ListConflicts(merged.conflicts) == "");
    for (int step = 0; step < 50; ++step) {
      const double time = 0.003 + 0.02 * step;
      const auto root = [&](const Clip& clip) {
        return WorldAt({.skeleton = ArmSkeleton(), .clip = clip}, "Root", time);
      };
      RC_ASSERT(Gap(root(merged.clip), root(time < middle ? early : late)) < 2e-3);
    }
  }
}

}  // namespace
}  // namespace keyreel
