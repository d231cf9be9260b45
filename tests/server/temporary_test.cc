#include <future>

#include "tests/server/test_server.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;

TEST(Previews, CarryTheirCharacterAndMakeNoAsset) {
  TestServer server;
  const Client client = server.client();
  Bundle bundle = WaveBundle();
  const std::string bare = Must(client.RegisterPreview(bundle)).id();
  bundle.mesh = TriangleMesh();
  const std::string id = Must(client.RegisterPreview(bundle)).id();
  EXPECT_NE(id, bare);
  EXPECT_EQ(Must(client.RegisterPreview(bundle)).id(), id);
  EXPECT_EQ(Difference(Must(client.Get(id)).bundle, bundle), "");
  EXPECT_EQ(server.Count("SELECT count(*) FROM assets"), 0);
  EXPECT_NE(Must(TestServer().client().RegisterPreview(bundle)).id(), id);
}

TEST(Previews, AreRenewedButNeverShortened) {
  TestServer server;
  const Client client = server.client();
  const std::string id = Must(client.RegisterPreview(WaveBundle())).id();
  Must(client.RegisterPreview(WaveBundle(), {.ttl = absl::Seconds(1)}));
  server.Advance(absl::Minutes(59));
  EXPECT_OK(client.Get(id));
  Must(client.RegisterPreview(WaveBundle(), {.ttl = absl::Minutes(10)}));
  server.Advance(absl::Minutes(9));
  Must(server.library().Sweep());
  EXPECT_OK(client.Get(id));
  server.Advance(absl::Minutes(2));
  EXPECT_ERROR(client.Get(id), kNotFound, "has expired");
  for (const absl::Duration ttl : {absl::ZeroDuration(), absl::Hours(169), absl::InfiniteDuration()}) {
    EXPECT_ERROR(client.RegisterPreview(WaveBundle(), {.ttl = ttl}), kInvalidArgument, "up to 7 days");
  }
}

TEST(Previews, AreSweptWithOnlyTheBlobsThatNothingElseUses) {
  TestServer server;
  const Client client = server.client();
  Must(client.Upload(WaveBundle(1), "hero/wave"));
  Must(client.RegisterPreview(WaveBundle(1), {.ttl = absl::Minutes(1)}));
  const std::string lasting = Must(client.RegisterPreview(WaveBundle(2))).id();
  server.Advance(absl::Minutes(2));
  Must(server.library().Sweep());
  EXPECT_EQ(server.Count("SELECT count(*) FROM blobs WHERE scope = 0"), 2);
  EXPECT_EQ(Difference(Must(client.Get(lasting)).bundle, WaveBundle(2)), "");
  server.Advance(absl::Hours(25));
  Must(server.library().Sweep());
  for (const char* left : {"count(*) FROM blobs WHERE scope = 0", "count(*) FROM temporaries", "count(*) FROM leases",
                           "count(*) FROM requests", "temporary_bytes FROM store"}) {
    EXPECT_EQ(server.Count(std::string("SELECT ") + left), 0) << left;
  }
  EXPECT_EQ(Difference(Must(client.Get("hero/wave")).bundle, WaveBundle(1)), "");
}

TEST(Previews, StayWithinTheQuotaWithoutEvictingAnother) {
  TestServer server(40000);
  const Client client = server.client();
  const std::string first = Must(client.RegisterPreview(NoisyBundle(1000, 1))).id();
  EXPECT_ERROR(client.RegisterPreview(NoisyBundle(1000, 2)), kResourceExhausted, "--preview-quota");
  EXPECT_ERROR(client.RegisterPreview(NoisyBundle(200000, 2)), kResourceExhausted, "--preview-quota");
  EXPECT_OK(client.Get(first));
  EXPECT_OK(client.Upload(NoisyBundle(1000, 2), "hero/lasting"));
  server.Advance(absl::Hours(2));
  EXPECT_OK(client.RegisterPreview(NoisyBundle(1000, 2)));
}

TEST(LiveIds, TellAWatcherOfEachReplacementAcrossARestartAndThenOfTheirExpiry) {
  TestServer server;
  ClientOptions patient = server.client_options();
  patient.patience = absl::Seconds(20);
  const Client client(patient);
  const std::string key = Client::NewLiveKey();
  const std::string id = Must(client.SetLive(WaveBundle(1), key)).id();
  EXPECT_NE(Must(client.SetLive(WaveBundle(1), Client::NewLiveKey())).id(), id);
  std::vector<uint32_t> seen;
  const absl::Status ended = client.WatchLive(id, [&](const v1::VersionInfo& info) {
    seen.push_back(info.version());
    const auto degrees = static_cast<float>(info.version());
    EXPECT_EQ(Difference(Must(client.Get(id)).bundle, WaveBundle(degrees)), "");
    EXPECT_EQ(Must(client.SetLive(WaveBundle(degrees), key)).version(), info.version());
    if (info.version() == 2) {
      server.Stop();
      server.Start();
    }
    if (info.version() < 3) {
      EXPECT_EQ(Must(client.SetLive(WaveBundle(degrees + 1), key, {.ttl = absl::Seconds(1)})).id(), id);
    } else {
      server.Advance(absl::Hours(2));
    }
    return true;
  });
  EXPECT_ERROR(ended, kNotFound, "has expired");
  EXPECT_THAT(seen, ElementsAre(1, 2, 3));
}

TEST(LiveIds, HaveMoreWatchersThanTheServerHasThreads) {
  TestServer server;
  const Client client = server.client();
  const std::string key = Client::NewLiveKey();
  const std::string id = Must(client.SetLive(WaveBundle(1), key)).id();
  constexpr int kWatchers = 200;
  std::atomic<int> watching = 0;
  const auto watch = [&] {
    return client.WatchLive(id, [&](const v1::VersionInfo& info) { return info.version() == 1 && ++watching > 0; },
                            {.timeout = absl::Seconds(60)});
  };
  std::vector<std::future<absl::Status>> watches(kWatchers);
  for (auto& future : watches) future = std::async(std::launch::async, watch);
  for (int wait = 0; watching < kWatchers && wait < 6000; ++wait) absl::SleepFor(absl::Milliseconds(10));
  EXPECT_EQ(watching, kWatchers);
  Must(client.SetLive(WaveBundle(2), key));
  for (auto& future : watches) EXPECT_OK(future.get());
}

TEST(LiveIds, LetADownloadOfReplacedContentFinishAndThenFreeIt) {
  TestServer server;
  const Client client = server.client();
  const std::string key = Client::NewLiveKey();
  const std::string id = Must(client.SetLive(WaveBundle(1), key)).id();
  const CallOptions replacing{.progress = [&](const Progress&) { Must(client.SetLive(WaveBundle(2), key)); }};
  EXPECT_EQ(Difference(Must(client.Get(id, {.call = replacing})).bundle, WaveBundle(1)), "");
  server.Advance(absl::Minutes(3));
  Must(server.library().Sweep());
  EXPECT_EQ(server.Count("SELECT count(*) FROM blobs"), 2);
  EXPECT_EQ(Difference(Must(client.Get(id)).bundle, WaveBundle(2)), "");
  EXPECT_ERROR(client.SetLive(WaveBundle(), "short"), kInvalidArgument, "owner key");
  EXPECT_ERROR(client.WatchLive("hero/wave", nullptr), kInvalidArgument, "not a live ID");
}

}  // namespace
}  // namespace keyreel
