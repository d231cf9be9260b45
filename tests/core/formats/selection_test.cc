#include "core/formats/selection.h"

#include "core/formats/reimport.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Document ThreeTakes() {
  Document document = ToDocument(WaveBundle());
  Clip still{.name = "Take 001"};
  still.tracks[{"Root", v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1}, {1, 2, 3, 1, 2, 3});
  document.clips.push_back(still);
  document.clips.push_back({.name = "wave"});
  return document;
}

TEST(Selection, PassesOverAStillTakeOnlyBesideAMovingOne) {
  Document document = ThreeTakes();
  EXPECT_THAT(FindIdleClips(document), ElementsAre("", "", "empty"));
  document.has_takes = true;
  EXPECT_THAT(FindIdleClips(document), ElementsAre("", "still", "empty"));
  document.clips.erase(document.clips.begin());
  EXPECT_THAT(FindIdleClips(document), ElementsAre("", "empty"));
}

TEST(Selection, FindsAClipByItsExactNameFirstAndNeverGuesses) {
  const Document document = ThreeTakes();
  EXPECT_EQ(Must(FindClip(document, "wave")), 2);
  EXPECT_EQ(Must(FindClip(document, "TAKE 001")), 1);
  EXPECT_ERROR(FindClip(document, "WAVE"), kInvalidArgument, "clips 0 and 2");
  EXPECT_ERROR(FindClip(document, "Run"), kNotFound, "\"Wave\", \"Take 001\", \"wave\"");
  EXPECT_ERROR(OnlyBundle(document), kInvalidArgument, "--clip");
}

TEST(Reimport, KeepsTheAssetsSettingsAndTheEventsThatTheFileDoesNotName) {
  Bundle newest = WaveBundle();
  newest.clip->settings.set_loop(false);
  newest.clip->events = {{"Step", 0.1}, {"Shout", 0.3}};
  Document document = ThreeTakes();
  document.clips[0].settings.set_loop(true);
  document.clips[0].events = {{"Step", 0.5}};
  Warnings warnings;
  Must(PrepareReimport(newest, false, document, warnings));
  ASSERT_EQ(document.clips.size(), 1);
  EXPECT_FALSE(document.clips[0].settings.loop());
  EXPECT_THAT(document.clips[0].events, ElementsAre(Event{"Shout", 0.3}, Event{"Step", 0.5}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("its loop differs")));
}

TEST(Reimport, ChangesOnlyTheOptionsThatAreGiven) {
  v1::ImportOptions recorded;
  recorded.set_unit(1);
  recorded.set_clip("Walk");
  recorded.add_material_curve_suffixes("_a");
  v1::ImportOptions changes;
  changes.set_clip_index(2);
  changes.add_material_curve_suffixes("_b");
  EXPECT_EQ(ChangeImportOptions(recorded, changes).ShortDebugString(),
            "unit: 1 clip_index: 2 material_curve_suffixes: \"_b\"");
  changes.set_material_curve_suffixes(0, "");
  EXPECT_EQ(ChangeImportOptions(recorded, changes).ShortDebugString(), "unit: 1 clip_index: 2");
}

}  // namespace
}  // namespace keyreel
