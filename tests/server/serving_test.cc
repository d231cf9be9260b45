// Replies kept in memory, batches, and cooks.
#include <thread>

#include "core/codec/patch.h"
#include "tests/core/playback/playing.h"
#include "tests/server/test_server.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Serving : public testing::Test {
 protected:
  v1::Receipt Put(const Bundle& bundle, const std::string& name) { return Must(client_.Upload(bundle, name)); }
  Bundle Cooked(const std::string& id, const std::string& platform = "default") {
    return Must(client_.Get(id, {.platform = platform})).bundle;
  }
  uint64_t Cooks() { return server_.library().cookery().cooks(); }

  v1::FetchResponse Fetch(const v1::FetchRequest& request) {
    // On a cluster, this learns of the writes so far, as the gate does for a call.
    EXPECT_TRUE(server_.library().Readiness().ok());
    v1::FetchResponse response;
    EXPECT_TRUE(response.ParseFromString(Must(server_.library().Fetch(Caller::Operator(), request))->bytes));
    return response;
  }

  void Restart() {
    server_.Stop();
    server_.Start();
    client_ = server_.client();
  }

  void Configure(const std::string& settings) {
    v1::Project project = Must(client_.GetProject("t"));
    *project.mutable_settings() = Parsed<v1::ProjectSettings>(settings);
    Must(client_.UpdateProject(project));
  }

  TestServer server_;
  Client client_ = server_.client();
};

TEST_F(Serving, AKeptReplyIsNeverServedAfterAWriteThatChangesIt) {
  const auto got = [&](const char* id) { return Must(client_.Get(id)); };
  Put(Ramp(0, 1), "t/a");
  Put(Composed("composite { segments { clip $a } }"), "t/combo");
  got("t/a");
  Put(Ramp(0, 2), "t/a");
  EXPECT_EQ(got("t/a").info.version(), 2);
  Must(client_.Revert("t/a@1"));
  EXPECT_EQ(got("t/a").info.version(), 3);
  got("t/combo");
  Bundle rig{.skeleton = ArmSkeleton()};
  rig.skeleton.sockets = {{"Grip", "Hand"}};
  Put(rig, "t/skeletons/a");
  EXPECT_EQ(got("t/a").bundle.skeleton.sockets.size(), 1);
  EXPECT_EQ(got("t/combo").bundle.skeleton.sockets.size(), 1);
  Bundle dressed = Ramp(0, 3);
  dressed.mesh = TriangleMesh();
  Put(dressed, "t/dressed");
  EXPECT_NE(got("t/a").bundle.mesh, nullptr);
  got("t/combo");
  Must(client_.Rename("t/a", "t/b"));
  EXPECT_ERROR(client_.Get("t/a"), kNotFound, "t/a");
  EXPECT_EQ(got("t/combo").bundle.dependencies.begin()->second->name, "t/b");
}

TEST_F(Serving, AReaderSeesEveryAcknowledgedVersionWhileOthersRead) {
  Put(Ramp(0, 0), "t/a");
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_OK(client_.Get("t/a"));
  });
  for (int reach = 1; reach < 60; ++reach) {
    const uint32_t version = Put(Ramp(0, static_cast<float>(reach)), "t/a").info().version();
    ASSERT_EQ(Must(client_.Get("t/a")).info.version(), version);
  }
}

TEST_F(Serving, RepliesInMemoryStayWithinTheirBoundAndOutliveOtherWrites) {
  server_.cache_bytes = 20000;
  Restart();
  for (int clip = 0; clip < 12; ++clip) {
    const std::string name = absl::StrCat("t/", clip);
    Put(NoisyBundle(200, clip), name);
    EXPECT_EQ(Difference(Must(client_.Get(name)).bundle, NoisyBundle(200, clip)), "");
    EXPECT_THAT(server_.library().replies().bytes(), testing::AllOf(testing::Gt(4000), testing::Le(20000)));
  }
  const auto request = Parsed<v1::FetchRequest>("id: 't/11'");
  const FetchReplyPtr first = Must(server_.library().Fetch(Caller::Operator(), request));
  Put(Ramp(0, 1), "t/0");
  EXPECT_EQ(Must(server_.library().Fetch(Caller::Operator(), request)), first);
}

TEST_F(Serving, AReplyLeavesOutWhatTheClientHas) {
  Put(WaveBundle(10), "t/a");
  auto request = Parsed<v1::FetchRequest>("id: 't/a'");
  const v1::FetchResponse first = Fetch(request);
  EXPECT_THAT(first.blobs(), ElementsAre(testing::Ne(""), testing::Ne("")));
  request.set_tag(first.tag());
  request.set_held(first.resolved().info().id());
  EXPECT_TRUE(Fetch(request).not_modified());
  EXPECT_LT(Fetch(request).ByteSizeLong(), 32);
  Put(WaveBundle(20), "t/a");
  EXPECT_THAT(Fetch(request).blobs(), ElementsAre(testing::Ne(""), ""));

  const v1::FetchResponse whole = Fetch(request);
  request.set_accept_patch(true);
  const v1::FetchResponse patched = Fetch(request);
  EXPECT_FALSE(patched.has_resolved());
  EXPECT_EQ(ApplyPatch(first.resolved().SerializeAsString(), patched.patch()), whole.resolved().SerializeAsString());
  request.set_tag("of a reply that is out of date");
  EXPECT_TRUE(Fetch(request).has_resolved());
}

TEST_F(Serving, ABatchGivesEachIdItsOwnResultHoweverLarge) {
  std::vector<std::string> ids = {"t/gone", "keyreel://"};
  for (int clip = 0; clip < 5; ++clip)
    Put(NoisyBundle(clip == 4 ? 120000 : 40000, clip), ids.emplace_back(absl::StrCat("t/", clip)));
  Put(Ramp(0, 1), "t/small");
  ids.insert(ids.end(), 300, "t/small");
  const std::vector<absl::StatusOr<Asset>> results = client_.GetMany(ids);
  ASSERT_EQ(results.size(), ids.size());
  EXPECT_ERROR(results[0], kNotFound, "t/gone");
  EXPECT_EQ(results[1].status().code(), absl::StatusCode::kInvalidArgument);
  for (int clip = 0; clip < 5; ++clip) {
    EXPECT_EQ(Difference(Must(results[2 + clip]).bundle, NoisyBundle(clip == 4 ? 120000 : 40000, clip)), "");
  }
  EXPECT_EQ(Must(results.back()).info.name(), "t/small");
  server_.Stop();
  EXPECT_ERROR(client_.GetMany(ids).back(), kUnavailable, "cannot reach");
}

TEST_F(Serving, ManyCallersAtOnceCauseOneCookWhichOutlastsARestart) {
  const Bundle source = NoisyBundle(3000, 1);
  Put(source, "t/a");
  std::vector<std::jthread> callers(48);
  for (std::jthread& caller : callers)
    caller = std::jthread([&] { EXPECT_NE(Cooked("t/a").clip->compressed, nullptr); });
  EXPECT_EQ(Difference(Must(client_.Get("t/a")).bundle, source), "");
  callers.clear();
  Cooked("t/a", "desktop");
  EXPECT_EQ(Cooks(), 1);
  Restart();
  EXPECT_LT(glm::distance(Playing(Cooked("t/a")).Sample(50).pose.Get(kRoot).translation,
                          Playing(source).Sample(50).pose.Get(kRoot).translation),
            1e-4);
  EXPECT_EQ(Cooks(), 0);
}

TEST_F(Serving, ACookFollowsItsProjectsSettings) {
  EXPECT_THAT(Put(With(NoisyBundle(300, 1), "bone_compression_settings: 'crowd'"), "t/a").warnings(),
              ElementsAre(HasSubstr("\"crowd\"")));
  EXPECT_ERROR(client_.Get("t/a", {.platform = "default"}), kNotFound, "no bone preset named \"crowd\"");
  Configure("bone_presets { name: 'crowd' value { max_error: 0.0001 } }");
  const size_t fine = Cooked("t/a").clip->compressed->size();
  EXPECT_ERROR(client_.Get("t/a", {.platform = "watch"}), kNotFound, "\"mobile\"");
  const v1::Project stale = Must(client_.GetProject("t"));
  Configure("bone_presets { name: 'crowd' value { max_error: 0.05 } } platforms { name: 'watch' }");
  EXPECT_LT(Cooked("t/a").clip->compressed->size(), fine * 2 / 3);
  EXPECT_NE(Cooked("t/a", "watch").clip->compressed, nullptr);
  EXPECT_ERROR(client_.UpdateProject(stale), kAborted, "revision 2");
  EXPECT_ERROR(client_.UpdateProject(
                   Parsed<v1::Project>("name: 't' settings { bone_presets { name: 'x' value { max_error: 0 } } }")),
               kInvalidArgument, "max_error");
  Configure("bone_presets { name: 'crowd' value { max_error: 1e-9 } }");
  EXPECT_ERROR(client_.Get("t/a", {.platform = "default"}), kInvalidArgument, "smallest error");
}

TEST_F(Serving, ACookedChildMontageIsFlatAndPlaysTheSame) {
  Bundle dressed = Walker(1);
  dressed.mesh = TriangleMesh();
  Put(dressed, "t/a");
  Bundle swing = Walker(4, 7);
  swing.clip->events = {{"hit", 0.5}};
  Put(swing, "t/b");
  Put(Composed("montage { slots { segments { clip $a rate: 0.5 } } }"), "t/parent");
  Put(Composed("child_montage { parent_asset $parent asset_mapping_table { source $a target $b } }"), "t/child");
  const Bundle cooked = Cooked("t/child");
  ASSERT_TRUE(cooked.composition->has_montage());
  ASSERT_EQ(cooked.dependencies.size(), 1);
  EXPECT_NE(cooked.dependencies.begin()->second->clip->compressed, nullptr);
  EXPECT_NE(cooked.mesh, nullptr);
  Player player = Playing(cooked);
  const Played run = PlayFor(player, 1.5, 4);
  EXPECT_EQ(run.events, "hit");
  EXPECT_NEAR(run.motion.position.z, 3, 2e-4);
  EXPECT_NEAR(Reach(player), 7, 1e-4);
  EXPECT_ERROR(client_.Upload(Cooked("t/a"), "t/a"), kInvalidArgument, "only source keys");
}

TEST_F(Serving, CooksStayWithinTheirQuotaAndAPreviewsAreNotStored) {
  server_.cook_quota = 6000;
  Restart();
  EXPECT_NE(Cooked(Must(client_.RegisterPreview(NoisyBundle(200, 9))).id()).clip->compressed, nullptr);
  EXPECT_EQ(server_.Count("SELECT count(*) FROM cooks"), 0);
  for (int clip = 0; clip < 6; ++clip) Cooked(Put(NoisyBundle(200, clip), absl::StrCat("t/", clip)).info().id());
  EXPECT_THAT(server_.Count("SELECT CAST(sum(length(data)) AS BIGINT) FROM cooks"),
              testing::AllOf(testing::Gt(0), testing::Le(6000)));
}

TEST(CookPool, TurnsCallersAwayRatherThanHoldAllTheServersThreads) {
  CookPool pool;
  std::atomic<bool> release = false;
  const auto job = pool.Start("slow", [&] {
    return [&]() -> absl::StatusOr<CookRow> {
      release.wait(false);
      return CookRow{"", std::make_shared<const std::string>("done")};
    };
  });
  std::atomic<int> refused = 0;
  std::vector<std::jthread> callers(40);
  for (std::jthread& caller : callers)
    caller = std::jthread([&] { refused += pool.Await(job, absl::Now() + absl::Minutes(2)).ok() ? 0 : 1; });
  for (int tries = 0; tries < 3000 && refused < 8; ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  release = true;
  release.notify_all();
  callers.clear();
  EXPECT_EQ(refused, 8);
}

}  // namespace
}  // namespace keyreel
