#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "keyreel/edit/diff.h"
#include "tests/server/test_server.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Where each joint of ArmSkeleton is along X at each of five seconds. Those that are left out stay at 0.
using Slides = std::map<std::string, std::vector<float>>;

Bundle Sliding(const Slides& slides) {
  Clip clip{.name = "Slide", .length = 4};
  for (const Joint& joint : ArmSkeleton().joints) {
    std::vector<float> values(15);
    for (size_t key = 0; slides.contains(joint.name) && key < 5; ++key) values[3 * key] = slides.at(joint.name)[key];
    clip.tracks[{joint.name, v1::CHANNEL_TRANSLATION}] = MakeTrack(kVectorWidth, {0, 1, 2, 3, 4}, values);
  }
  return {.skeleton = ArmSkeleton(), .clip = std::move(clip)};
}

class Merging : public testing::Test {
 protected:
  absl::StatusOr<v1::Receipt> Upload(const Slides& slides, const UploadOptions& options = {},
                                     const std::string& name = "hero/slide") {
    return client_.Upload(Sliding(slides), name, options);
  }

  // As if from a file with this digest.
  absl::StatusOr<v1::Receipt> Import(const Slides& slides, const std::string& file, UploadOptions options = {}) {
    options.provenance.set_source_digest(file);
    return Upload(slides, options);
  }

  std::string DifferenceFrom(const Slides& slides, const std::string& id = "hero/slide") {
    return Difference(Must(client_.Get(id)).bundle, Sliding(slides));
  }
  size_t Versions(const std::string& id = "hero/slide") { return Must(client_.ListVersions(id)).items.size(); }

  std::map<std::string, uint32_t> Blame(const std::string& id = "hero/slide") {
    std::map<std::string, uint32_t> versions;
    const v1::BlameResponse blame = Must(client_.Blame(id));
    for (const v1::Attribution& joint : blame.joints()) versions[joint.name()] = joint.version();
    return versions;
  }

  const std::vector<float> early_ = {0, 1, 0, 0, 0};
  const std::vector<float> late_ = {0, 0, 0, 2, 0};
  const std::vector<float> both_ = {0, 1, 0, 2, 0};
  const std::vector<float> rival_ = {0, 3, 0, 0, 0};
  const std::vector<float> rounded_ = {0, 1e-5F, 0, 0, 0};
  TestServer server_;
  Client client_ = server_.client();
};

TEST_F(Merging, AnUploadKeepsCloseTracksAndSaysSoUnlessItIsExact) {
  Must(Upload({}));
  EXPECT_EQ(Must(Upload({{"Arm", rounded_}}, {.dry_run = true})).outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_THAT(Must(Upload({{"Arm", rounded_}, {"Hand", early_}})).notes(), ElementsAre(HasSubstr("kept 1 track")));
  EXPECT_EQ(DifferenceFrom({{"Hand", early_}}), "");
  Must(Upload({{"Arm", rounded_}, {"Hand", early_}}, {.exact = true}));
  EXPECT_EQ(DifferenceFrom({{"Arm", rounded_}, {"Hand", early_}}), "");
}

TEST_F(Merging, CombinesJointsRangesAndWhatTheUploadDoesNotCarry) {
  Must(Upload({}));
  Bundle theirs = Sliding({{"Root", late_}, {"Arm", early_}});
  theirs.clip->events = {{"Step", 1}};
  theirs.clip->settings.set_loop(true);
  Must(client_.Upload(theirs, "hero/slide"));
  const Slides ours = {{"Root", rounded_}, {"Arm", late_}, {"Hand", early_}};
  EXPECT_ERROR(Upload(ours, {.base = "hero/slide@1"}), kAborted, "Upload with --merge");
  const v1::Receipt foretold = Must(Upload(ours, {.base = "hero/slide@1", .merge = true, .dry_run = true}));
  EXPECT_EQ(Versions(), 2);
  EXPECT_EQ(Must(Upload(ours, {.base = "hero/slide@1", .merge = true})).info().digest(), foretold.info().digest());

  theirs.clip->tracks = Sliding({{"Root", late_}, {"Arm", both_}, {"Hand", early_}}).clip->tracks;
  EXPECT_EQ(Difference(Must(client_.Get("hero/slide")).bundle, theirs), "");
  EXPECT_EQ(Must(Upload(ours, {.base = "hero/slide@1", .merge = true})).outcome(), v1::OUTCOME_UNCHANGED);
}

TEST_F(Merging, AConflictStoresNothingUntilItIsSettled) {
  Must(Upload({}));
  Must(Upload({{"Arm", early_}, {"Hand", early_}}));
  const int64_t blobs = server_.Count("SELECT count(*) FROM blobs");
  const Slides ours = {{"Arm", rival_}, {"Hand", rival_}};
  EXPECT_ERROR(Upload(ours, {.base = "hero/slide@1", .merge = true}), kAborted,
               "joint \"Arm\" at 0-2 s; joint \"Hand\" at 0-2 s");
  EXPECT_EQ(Versions(), 2);
  EXPECT_EQ(server_.Count("SELECT count(*) FROM blobs"), blobs);
  Must(Upload(ours, {.base = "hero/slide@1", .merge = true, .ours = {"Arm"}, .theirs = {"Hand"}}));
  EXPECT_EQ(DifferenceFrom({{"Arm", rival_}, {"Hand", early_}}), "");
  EXPECT_ERROR(Upload({{"Root", both_}}, {.merge = true}), kInvalidArgument, "a merge needs a base");
  EXPECT_ERROR(Upload({}, {.ours = {"Arm"}}), kInvalidArgument, "asks for none");
}

TEST_F(Merging, WritersWhoRaceFromOneBaseAllGetTheirJointsIn) {
  Must(Upload({}));
  {
    std::vector<std::jthread> writers;
    for (const char* joint : {"Root", "Arm", "Hand"}) {
      writers.emplace_back([this, joint] {
        EXPECT_OK(Upload({{joint, early_}}, {.base = "hero/slide@1", .merge = true}));
      });
    }
  }
  EXPECT_EQ(DifferenceFrom({{"Root", early_}, {"Arm", early_}, {"Hand", early_}}), "");
}

TEST_F(Merging, FollowsJointsThatWereAddedAndRefusesOthers) {
  Must(Upload({}));
  Bundle more = Sliding({{"Arm", early_}});
  more.skeleton.joints.push_back({"Finger", 2});
  Must(client_.Upload(more, "hero/slide"));
  Must(Upload({{"Hand", late_}}, {.base = "hero/slide@1", .merge = true}));
  more.clip = Sliding({{"Arm", early_}, {"Hand", late_}}).clip;
  EXPECT_EQ(Difference(Must(client_.Get("hero/slide")).bundle, more), "");

  more.skeleton.joints[2].parent = 0;
  EXPECT_ERROR(client_.Upload(more, "hero/slide", {.base = "hero/slide@1", .merge = true}), kAborted, "same joints");
  EXPECT_OK(client_.Upload(more, "hero/slide", {.base = "hero/slide@1", .merge = true, .ours = {"all"}}));
}

TEST_F(Merging, WarnsOfReplacingAnotherAuthorsVersionWithoutABase) {
  UploadOptions mika;
  mika.provenance.set_author("mika");
  Must(Upload({}, mika));
  EXPECT_THAT(Must(Upload({{"Arm", early_}}, mika)).warnings(), IsEmpty());
  EXPECT_THAT(Must(Upload({{"Arm", late_}})).warnings(), ElementsAre(HasSubstr("replaces version 2 (mika,")));
  mika.base = "hero/slide@3";
  EXPECT_THAT(Must(Upload({}, mika)).warnings(), IsEmpty());
}

TEST_F(Merging, ReimportsKeepAnEditHoweverOftenTheFileChanges) {
  Must(Import({}, "a"));
  Must(Import({{"Arm", early_}}, "a", {.base = "hero/slide@1", .exact = true}));
  EXPECT_EQ(Must(Import({}, "a", {.reimport = true})).outcome(), v1::OUTCOME_UNCHANGED);
  Must(Import({{"Arm", late_}, {"Hand", early_}}, "b", {.reimport = true}));
  EXPECT_EQ(DifferenceFrom({{"Arm", both_}, {"Hand", early_}}), "");
  EXPECT_EQ(DifferenceFrom({{"Arm", late_}, {"Hand", early_}}, "hero/slide@3"), "");
  Must(Import({{"Hand", rival_}}, "c", {.reimport = true}));
  EXPECT_EQ(DifferenceFrom({{"Arm", early_}, {"Hand", rival_}}), "");

  Must(Import({{"Root", early_}, {"Hand", rival_}}, "d", {.reimport = true}));
  EXPECT_EQ(Blame(), (std::map<std::string, uint32_t>{{"Root", 8}, {"Arm", 6}, {"Hand", 6}}));
  EXPECT_ERROR(Import({{"Arm", rival_}}, "e", {.reimport = true}), kAborted, "joint \"Arm\"");
  Must(Import({{"Arm", rival_}}, "e", {.reimport = true, .ours = {"Arm"}}));
  EXPECT_EQ(DifferenceFrom({{"Arm", rival_}}), "");
  EXPECT_EQ(Versions(), 9);
}

TEST_F(Merging, AReimportAfterAMergedUploadKeepsTheOtherSide) {
  Must(Import({}, "a"));
  Must(Import({{"Arm", early_}}, "theirs"));
  Must(Import({{"Hand", early_}}, "b", {.base = "hero/slide@1", .merge = true}));
  Must(Import({{"Hand", both_}}, "c", {.reimport = true}));
  EXPECT_EQ(DifferenceFrom({{"Arm", early_}, {"Hand", both_}}), "");
}

TEST_F(Merging, AReimportWarnsOfWhatItReplacesOrCannotUndo) {
  UploadOptions mika;
  mika.provenance.set_author("mika");
  mika.provenance.set_source_path("mika.fbx");
  Must(Upload({}));
  EXPECT_THAT(Must(Import({{"Arm", late_}}, "a", {.reimport = true})).warnings(), ElementsAre(HasSubstr("no import")));
  Must(Import({{"Arm", early_}}, "b", mika));
  EXPECT_THAT(Must(Import({}, "c", {.reimport = true})).warnings(), ElementsAre(HasSubstr("version 3 (mika,")));
  EXPECT_THAT(Must(Import({{"Root", late_}}, "d", {.reimport = true})).warnings(), IsEmpty());
  Must(Import({{"Hand", late_}}, "e", {.base = "hero/slide@4", .merge = true}));
  EXPECT_THAT(Must(Import({}, "f", {.reimport = true})).warnings(), ElementsAre(HasSubstr("has undone it")));
}

TEST_F(Merging, AFileWarnsOfAnotherAuthorsEditBehindOnesOwn) {
  UploadOptions mika{.base = "hero/slide@1"};
  mika.provenance.set_author("mika");
  Must(Import({}, "a"));
  Must(Upload({{"Arm", early_}}, mika));
  Must(Upload({{"Arm", both_}}, {.base = "hero/slide@2"}));
  EXPECT_THAT(Must(Import({{"Hand", late_}}, "b")).warnings(), ElementsAre(HasSubstr("version 2 (mika,")));
  EXPECT_THAT(Must(Import({}, "c")).warnings(), IsEmpty());
}

TEST_F(Merging, AForkReimportsWithTheEditsFromBeforeAndAfterIt) {
  Must(Import({}, "a"));
  Must(Import({{"Arm", both_}}, "a", {.base = "hero/slide@1"}));
  Must(client_.Fork("hero/slide", "try/slide"));
  Must(Upload({{"Arm", both_}, {"Root", late_}}, {}, "try/slide"));
  UploadOptions file{.reimport = true};
  file.provenance.set_source_digest("b");
  Must(Upload({{"Hand", early_}}, file, "try/slide"));
  EXPECT_EQ(DifferenceFrom({{"Root", late_}, {"Arm", both_}, {"Hand", early_}}, "try/slide"), "");
}

TEST_F(Merging, AConflictThatTheIncomingSideLostStaysSettled) {
  Must(Import({}, "a"));
  Must(client_.Fork("hero/slide", "hero/fork"));
  Must(Upload({{"Arm", early_}}));
  Must(Upload({{"Arm", rival_}}, {}, "hero/fork"));
  EXPECT_ERROR(client_.Merge("hero/fork", {.ours = {"arm"}, .theirs = {"all"}}), kInvalidArgument,
               "nearest is \"Arm\"");
  for (int round = 0; round < 2; ++round) Must(client_.Merge("hero/fork", {.theirs = {"Arm"}}));
  EXPECT_EQ(Versions(), 3);
  Must(Upload({{"Arm", rival_}, {"Hand", late_}}, {}, "hero/fork"));
  Must(client_.Merge("hero/fork"));

  Must(Import({{"Arm", rival_}}, "b", {.reimport = true, .theirs = {"Arm"}}));
  EXPECT_EQ(Must(Import({{"Arm", rival_}}, "b", {.reimport = true})).outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_EQ(DifferenceFrom({{"Arm", early_}, {"Hand", late_}}), "");
}

TEST_F(Merging, DiffsAnyTwoIdsAndBlamesOnlyRealChanges) {
  Must(Upload({}));
  Must(Upload({{"Arm", early_}}));
  Must(Upload({{"Arm", early_}, {"Hand", late_}, {"Root", rounded_}}, {.exact = true}));
  EXPECT_EQ(Blame(), (std::map<std::string, uint32_t>{{"Root", 1}, {"Arm", 2}, {"Hand", 3}}));
  EXPECT_EQ(Blame("hero/slide@2").at("Hand"), 1);
  const std::string preview = Must(client_.RegisterPreview(Sliding({{"Arm", early_}}))).id();
  const v1::Difference difference = Must(client_.Diff(preview, "hero/slide"));
  ASSERT_EQ(difference.joints_size(), 1);
  EXPECT_EQ(difference.joints(0).name(), "Hand");
  EXPECT_EQ(FormatRanges(difference.joints(0).ranges()), "2-4 s");
  EXPECT_EQ(difference.joints(0).centimetres(), 200);
  EXPECT_ERROR(client_.Diff("hero/slide@9", "hero/slide"), kNotFound, "hero/slide");
}

TEST_F(Merging, AForkInAnotherProjectComesBackAgainAndAgain) {
  const std::string origin = Must(Upload({})).info().id();
  EXPECT_EQ(Must(client_.Fork("hero/slide", "try/slide")).info().provenance().origin(), origin);
  EXPECT_ERROR(client_.Fork("hero/slide", "TRY/Slide"), kAlreadyExists, "in use");
  EXPECT_EQ(Must(client_.Merge("try/slide")).outcome(), v1::OUTCOME_UNCHANGED);
  Must(Upload({{"Arm", early_}}, {}, "try/slide"));
  Must(Upload({{"Arm", late_}}));
  EXPECT_EQ(Must(client_.Merge("try/slide", {.dry_run = true})).outcome(), v1::OUTCOME_CHANGED);
  EXPECT_EQ(Versions(), 2);
  Must(client_.Merge("try/slide"));
  EXPECT_EQ(DifferenceFrom({{"Arm", both_}}), "");

  // Measured from the fork's first version, this would conflict with what was merged.
  Must(Upload({{"Arm", rival_}}, {}, "try/slide"));
  Must(client_.Merge("try/slide"));
  EXPECT_EQ(DifferenceFrom({{"Arm", {0, 3, 0, 2, 0}}}), "");
  Must(client_.Merge("hero/slide", {.into = "try/slide"}));
  EXPECT_EQ(DifferenceFrom({{"Arm", {0, 3, 0, 2, 0}}}, "try/slide"), "");
  Must(Upload({{"Arm", rival_}}, {}, "try/slide"));
  Must(client_.Merge("try/slide"));
  EXPECT_EQ(DifferenceFrom({{"Arm", rival_}}), "");
}

TEST_F(Merging, TwoForksMergeAfterTheirOriginalIsPurged) {
  Must(Upload({}));
  for (const char* fork : {"hero/one", "hero/two"}) Must(client_.Fork("hero/slide", fork));
  Must(Upload({{"Arm", early_}}, {}, "hero/one"));
  Must(Upload({{"Arm", late_}}, {}, "hero/two"));
  Must(client_.Delete("hero/slide"));
  Must(client_.Purge({"hero/slide"}));
  Must(client_.Merge("hero/one", {.into = "hero/two"}));
  EXPECT_EQ(DifferenceFrom({{"Arm", both_}}, "hero/two"), "");
}

TEST_F(Merging, MergesOneVersionOrAStrangerOnlyFromAKnownBase) {
  Must(Upload({}));
  Must(Upload({{"Arm", early_}}));
  Must(Upload({{"Hand", late_}}));
  Must(client_.Merge("hero/slide@2", {.into = "hero/slide"}));
  EXPECT_EQ(DifferenceFrom({{"Arm", early_}, {"Hand", late_}}), "");
  Must(Upload({{"Root", late_}}, {}, "hero/other"));
  EXPECT_ERROR(client_.Merge("hero/other"), kInvalidArgument, "not a fork");
  EXPECT_ERROR(client_.Merge("hero/other", {.into = "hero/slide"}), kFailedPrecondition, "no version in common");
  Must(client_.Merge("hero/other", {.into = "hero/slide", .base = "hero/slide@1"}));
  EXPECT_EQ(DifferenceFrom({{"Root", late_}, {"Arm", early_}, {"Hand", late_}}), "");
}

TEST_F(Merging, AForkOfASkeletonComesBackOnlyIfTheOriginalStoodStill) {
  Bundle rig{.skeleton = ArmSkeleton()};
  Must(client_.Upload(rig, "hero/rig"));
  Must(client_.Fork("hero/rig", "hero/armed"));
  rig.skeleton.sockets = {{"Grip", "Hand"}};
  Must(client_.Upload(rig, "hero/armed"));
  Must(client_.Merge("hero/armed"));
  EXPECT_EQ(Must(client_.Get("hero/rig")).bundle.skeleton, rig.skeleton);
  for (const char* name : {"hero/rig", "hero/armed"}) {
    rig.skeleton.sockets[0].name = name;
    Must(client_.Upload(rig, name));
  }
  EXPECT_ERROR(client_.Merge("hero/armed"), kAborted, "only clips");
}

TEST_F(Merging, AMergeKeepsTheMeshOfTheSideThatChangedIt) {
  Bundle bundle = Sliding({});
  bundle.mesh = TriangleMesh();
  Must(client_.Upload(bundle, "hero/slide"));
  Must(client_.Fork("hero/slide", "hero/dressed"));
  v1::Mesh data = bundle.mesh->data();
  data.set_copyright("Us");
  Must(client_.Upload({bundle.skeleton, Must(Mesh::Create(data)), bundle.clip}, "hero/dressed"));
  Must(client_.Merge("hero/dressed"));
  bundle.clip = Sliding({{"Arm", early_}}).clip;
  Must(client_.Upload(bundle, "hero/slide", {.base = "hero/slide@1", .merge = true}));
  EXPECT_EQ(Must(client_.Get("hero/slide")).bundle.mesh->data().copyright(), "Us");
}

}  // namespace
}  // namespace keyreel
