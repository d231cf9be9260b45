// Assets that refer to others.
#include <thread>

#include "keyreel/playback/animator.h"
#include "keyreel/sdk/client_source.h"
#include "server/library/listing.h"
#include "tests/core/playback/playing.h"
#include "tests/server/test_server.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Its uploads are not linked first, so it is the server that pins and refuses.
class Links : public testing::Test {
 protected:
  Links() {
    Put(Ramp(0, 1), "t/a");
    Put(Ramp(10, 12, 2), "t/b");
  }

  v1::Receipt Put(const Bundle& bundle, const std::string& name) { return Must(client_.Upload(bundle, name)); }
  Bundle Got(const std::string& id) { return Must(client_.Get(id)).bundle; }
  float ReachOf(const std::string& id, double seconds) { return Reach(Playing(Got(id)).Sample(seconds)); }

  static std::vector<std::string> Names(const absl::StatusOr<std::vector<v1::Pin>>& pins) {
    std::vector<std::string> names;
    for (const v1::Pin& link : Must(pins)) names.push_back(link.info().name());
    return names;
  }

  const Bundle combo_ = Composed("composite { segments { clip $a } segments { clip $b } }");
  TestServer server_;
  Client client_ = server_.client();
};

TEST_F(Links, OneFetchBringsAllThatAnAssetNeeds) {
  Put(combo_, "t/combo");
  Put(With(Ramp(5, 5),
           "additive_anim_type: ADDITIVE_TYPE_LOCAL_SPACE ref_pose_type: BASE_POSE_ANIM_FRAME ref_pose_seq $b"),
      "t/add");
  const v1::Receipt receipt = Put(Composed(R"(blueprint { output: 'sum'
    nodes { name: 'sum' additive { base: 'combo' additive: 'add' } }
    nodes { name: 'combo' player { asset $combo } } nodes { name: 'add' player { asset $add } } })"),
                                  "other/graph");
  EXPECT_EQ(receipt.info().type(), v1::ASSET_TYPE_ANIMATION_BLUEPRINT);
  EXPECT_EQ(receipt.skeleton_name(), "t/skeletons/a");
  EXPECT_EQ(Must(client_.Describe("t/combo")).duration(), 3);
  const Bundle graph = Got("other/graph");
  server_.Stop();
  EXPECT_EQ(graph.dependencies.size(), 4);
  EXPECT_NEAR(Reach(Playing(graph).Sample(2)), 11 + 5 - 10, 1e-5);
}

TEST_F(Links, APinHoldsThroughEditsAndRenamesUntilItIsMoved) {
  Put(combo_, "t/combo");
  Put(Ramp(100, 101), "t/a");
  Must(client_.Rename("t/a", "moved/a"));
  EXPECT_FLOAT_EQ(ReachOf("t/combo", 0.5), 0.5);
  Bundle combo = Got("t/combo");
  EXPECT_EQ(Put(combo, "t/combo").outcome(), v1::OUTCOME_UNCHANGED);
  const std::vector<MovedPin> moved = Must(client_.MovePins(combo));
  ASSERT_EQ(moved.size(), 1);
  EXPECT_EQ(moved[0].name + " " + moved[0].from + " " + moved[0].to, "moved/a keyreel://1@1 keyreel://1@2");
  EXPECT_EQ(Put(combo, "t/combo").info().version(), 2);
  EXPECT_FLOAT_EQ(ReachOf("t/combo", 0.5), 100.5);
  Must(client_.Revert("t/combo@1"));
  EXPECT_FLOAT_EQ(ReachOf("t/combo", 0.5), 0.5);
}

TEST_F(Links, ListWhatAnAssetUsesAndWhatUsesItsNewestVersion) {
  Put(combo_, "t/combo");
  Put(Ramp(2, 3), "t/a");
  Put(Composed("montage { slots { segments { clip $a } } }"), "t/attack");
  EXPECT_THAT(Names(client_.ListUses("t/combo")), ElementsAre("t/skeletons/a", "t/a", "t/b"));
  EXPECT_THAT(Names(client_.ListDependents("t/a")), ElementsAre("t/combo", "t/attack"));
  EXPECT_THAT(Names(client_.ListDependents("t/a@1")), ElementsAre("t/combo"));
  EXPECT_EQ(Must(client_.ListUses("t/combo"))[1].newest_version(), 2);
  Put(Composed("composite { segments { clip $a } }"), "t/combo");
  EXPECT_THAT(Names(client_.ListDependents("t/b")), IsEmpty());
  auto request = Parsed<v1::ListDependentsRequest>("id: 't/skeletons/a' page_size: 3");
  const auto dependents = [&] {
    return server_.library().Read(Caller::Operator(),
                                  [&](const Visit& visit) { return ListDependentPage(visit, request); });
  };
  request.set_page_token(Must(dependents()).next_page_token());
  EXPECT_EQ(Must(dependents()).pins(0).info().name(), "t/attack");
}

TEST_F(Links, APinThatMovesToAnAssetWithTheSameContentIsAChange) {
  Put(Ramp(0, 1), "t/twin");
  const v1::Receipt first = Put(Composed("composite { segments { clip $a } }"), "t/combo");
  const v1::Receipt second = Put(Composed("composite { segments { clip $twin } }"), "t/combo");
  EXPECT_EQ(second.info().digest(), first.info().digest());
  EXPECT_EQ(second.outcome(), v1::OUTCOME_CHANGED);
}

TEST_F(Links, TheServerRefusesWhatCannotPlayAndStoresNothing) {
  Put(combo_, "t/combo");
  Put(Composed("composite { segments { clip $combo } }"), "t/outer");
  Bundle other = Ramp(0, 1);
  other.skeleton.joints[kHand].parent = kRoot;
  Put(other, "t/other");
  const int64_t versions = server_.Count("SELECT count(*) FROM versions");
  const auto upload = [&](const std::string& text, const char* name = "t/new") {
    return client_.Upload(Composed(text), name);
  };
  EXPECT_ERROR(upload("composite { segments { clip $gone } }"), kNotFound, "\"t/gone\"");
  EXPECT_ERROR(upload("composite { segments { clip $outer } }", "t/combo"), kInvalidArgument, "cycle");
  EXPECT_ERROR(upload("composite { segments { clip $a } segments { clip $other } }"), kInvalidArgument,
               "another parent");
  EXPECT_ERROR(upload("aim_offset { axes {} samples { clip $a } }"), kInvalidArgument, "t/a@1 is not additive");
  EXPECT_ERROR(upload("composite { segments { clip { id: 't/skeletons/a' } } }"), kInvalidArgument, "cannot be played");
  EXPECT_ERROR(upload("montage { slots { segments { clip $a } } }", "t/combo"), kAlreadyExists, "is a composite");
  EXPECT_ERROR(client_.Upload(With(Ramp(0, 1), "preview_pose_asset $b"), "t/a"), kInvalidArgument, "not a pose asset");
  EXPECT_EQ(server_.Count("SELECT count(*) FROM versions"), versions);
}

TEST_F(Links, APreviewMayUseAnythingButAStoredAssetNoPreview) {
  const std::string draft = Must(client_.RegisterPreview(Ramp(50, 51))).id();
  Bundle mixed = Composed("composite { segments { clip $a } segments { clip { id: '" + draft + "' } } }");
  Must(client_.Link(mixed));
  EXPECT_ERROR(client_.Upload(mixed, "t/mixed"), kInvalidArgument, "will expire");
  EXPECT_FLOAT_EQ(ReachOf(Must(client_.RegisterPreview(mixed)).id(), 1.5), 50.5);
  const v1::VersionInfo unlinked = Must(client_.RegisterPreview(combo_));
  EXPECT_EQ(unlinked.duration(), 3);
  EXPECT_FLOAT_EQ(ReachOf(unlinked.id(), 2), 11);
}

TEST_F(Links, AReferenceFromAnotherStoreIsFoundByItsDigest) {
  Put(combo_, "t/combo");
  const Bundle combo = Got("t/combo");
  TestServer second;
  const Client there = second.client();
  Must(there.Upload(Ramp(10, 12, 2), "u/first"));
  EXPECT_ERROR(there.Upload(combo, "u/combo"), kNotFound, "no version with that content");
  Must(there.Upload(Ramp(0, 1), "u/second"));
  Must(there.Upload(combo, "u/combo"));
  EXPECT_THAT(Names(there.ListUses("u/combo")), ElementsAre("u/skeletons/first", "u/second", "u/first"));
}

TEST_F(Links, AChildKeepsItsParentAndFollowsItsNewClips) {
  const Bundle montage = Composed("montage { slots { segments { clip $a } } }");
  Put(montage, "t/parent");
  Put(Composed("montage { slots { segments { clip $a loops: 2 } } }"), "t/stranger");
  const std::string table = " asset_mapping_table { source $a target $b } }";
  Put(Composed("child_montage { parent_asset $parent" + table), "t/child");
  EXPECT_ERROR(client_.Upload(Composed("child_montage { parent_asset $stranger" + table), "t/child"), kInvalidArgument,
               "parent_asset is read-only");
  Put(Ramp(0, 1, 4), "t/a");
  Put(montage, "t/parent");
  Put(Ramp(0, 1, 9), "t/a");
  Bundle child = Got("t/child");
  Must(client_.MovePins(child));
  Put(child, "t/child");
  EXPECT_FLOAT_EQ(ReachOf("t/child", 1), 10.5);
}

TEST_F(Links, AClipPlaysWithJointsThatItsSkeletonGainedLater) {
  Bundle grown{.skeleton = ArmSkeleton()};
  grown.skeleton.joints.push_back({"Finger", kHand});
  Put(combo_, "t/combo");
  Put(grown, "t/skeletons/a");
  EXPECT_EQ(Playing(Got("t/combo")).Sample(2).pose.size(), 4);
  EXPECT_FLOAT_EQ(Reach(Playing(Must(client_.Get("t/combo", {.platform = "default"})).bundle).Sample(3)), 12);
}

TEST_F(Links, ARetargetSourceAssetIsSavedUpdatedAndCleared) {
  Bundle giant{.skeleton = ArmSkeleton()};
  giant.skeleton.joints[kHand].rest.translation.y = 4;
  Put(giant, "t/giant");
  Put(With(Ramp(0, 1), "retarget_source_asset $giant"), "t/a");
  v1::ClipSettings settings = Got("t/a").clip->settings;
  const auto saved = [&] { return settings.retarget_source_asset_reference_pose(kHand).transform().translation().y(); };
  EXPECT_EQ(saved(), 4);
  giant.skeleton.joints[kHand].rest.translation.y = 5;
  Put(giant, "t/giant");
  Must(client_.UpdateRetargetSourceAssetData(settings));
  EXPECT_EQ(saved(), 5);
  settings.clear_retarget_source_asset();
  Must(client_.UpdateRetargetSourceAssetData(settings));
  EXPECT_THAT(settings.retarget_source_asset_reference_pose(), IsEmpty());
  EXPECT_ERROR(client_.Upload(With(Ramp(0, 1), "retarget_source_asset $b"), "t/a"), kInvalidArgument,
               "mesh or a skeleton");
}

TEST_F(Links, AnUploadInheritsListsWholeAndKeyLayers) {
  Bundle first = With(Ramp(0, 1), "meta_data { name: 'old' } asset_user_data { name: 'kept' } ref_pose_seq $b");
  first.clip->layers = {{"lift", false, {{{"Hand", v1::CHANNEL_TRANSLATION}, MakeTrack(3, {0}, {2, 0, 0})}}}};
  Put(first, "t/a");
  EXPECT_THAT(Put(With(Ramp(4, 4), "meta_data { name: 'new' }"), "t/a").inherited(),
              ElementsAre("ref_pose_seq", "asset_user_data", "1 key layer"));
  const Bundle second = Got("t/a");
  ASSERT_EQ(second.clip->settings.meta_data_size(), 1);
  EXPECT_EQ(second.clip->settings.meta_data(0).name(), "new");
  EXPECT_EQ(second.dependencies.size(), 1);
  EXPECT_FLOAT_EQ(ReachOf("t/a", 0), 6);
}

TEST_F(Links, ASkeletonsNewestSettingsReachOldClipsAndSurviveANewExport) {
  Bundle rig{.skeleton = ArmSkeleton()};
  rig.skeleton.settings = Parsed<v1::SkeletonSettings>("retarget_modes { name: 'Hand' value: RETARGET_MODE_SKELETON }");
  Put(rig, "t/skeletons/a");
  EXPECT_EQ(ReachOf("t/b", 1), 0);
  EXPECT_EQ(Put({.skeleton = ArmSkeleton()}, "t/skeletons/a").outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_THAT(Put(With(Ramp(0, 1), "retarget_source: 'tall'"), "t/a").warnings(), ElementsAre(HasSubstr("\"tall\"")));
}

TEST_F(Links, AnAnimatorLoadsAnyIdAndATrackFollowsALiveOne) {
  const std::string key = Client::NewLiveKey();
  Animator animator(ArmSkeleton(), NewClientSource(client_));
  EXPECT_ERROR(animator.Load("t/gone"), kNotFound, "t/gone");
  AnimationTrack& stored = *Must(animator.Load("t/b@1"));
  stored.Play(0);
  animator.Advance(1);
  EXPECT_FLOAT_EQ(animator.pose().Get(kHand).translation.x, 11);
  stored.Stop(0);
  AnimationTrack& live = *Must(animator.Load(Must(client_.SetLive(Ramp(0, 1), key)).id()));
  live.Play(0);
  animator.Advance(0.25);
  const auto step_until = [&](const auto& done) {
    for (int tries = 0; tries < 3000 && !done(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      animator.Advance(0);
    }
  };
  server_.Stop();
  server_.Start();
  Must(server_.client().SetLive(Ramp(0, 8, 2), key));
  step_until([&] { return live.length() == 2; });
  EXPECT_FLOAT_EQ(animator.pose().Get(kHand).translation.x, 1);
  Bundle misfit = Ramp(0, 1);
  misfit.skeleton.joints[kHand].parent = kRoot;
  Must(client_.SetLive(misfit, key));
  step_until([&] { return !live.live_status().ok(); });
  EXPECT_ERROR(live.live_status(), kFailedPrecondition, "do not fit");
  EXPECT_EQ(live.length(), 2);
}

}  // namespace
}  // namespace keyreel
