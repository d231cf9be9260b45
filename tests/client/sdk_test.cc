#include <fstream>
#include <future>

#include "tests/server/test_server.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

class Sdk : public testing::Test {
 protected:
  Client Cached(uint64_t bytes = 1 << 30) const {
    ClientOptions options = server_.client_options();
    options.cache_directory = cache_.path();
    options.cache_bytes = bytes;
    return Client(options);
  }

  std::vector<fs::path> CacheFiles() const {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(cache_.path())) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
  }

  uint64_t CacheBytes() const {
    uint64_t bytes = 0;
    for (const fs::path& file : CacheFiles()) bytes += fs::file_size(file);
    return bytes;
  }

  // Fetches, and gives how many bytes that took from the server.
  static uint64_t Downloaded(const Client& client, const std::string& id) {
    Progress last;
    Must(client.Get(id, {.call = {.progress = [&](const Progress& progress) { last = progress; }}}));
    EXPECT_EQ(last.done, last.total);
    return last.done;
  }

  TestServer server_;
  TestDirectory cache_;
};

TEST_F(Sdk, StreamsATrackThatIsLargerThanAnyMessage) {
  const Bundle bundle = NoisyBundle(400000, 1);
  Must(server_.client().Upload(bundle, "hero/long"));
  EXPECT_GT(server_.Count("SELECT max(size) FROM blobs"), 4 << 20);
  EXPECT_EQ(Difference(Must(server_.client().Get("hero/long")).bundle, bundle), "");
}

TEST_F(Sdk, ServesOnlyPinnedVersionsOffline) {
  Must(Cached().Upload(WaveBundle(1), "hero/wave"));
  EXPECT_FALSE(Must(Cached().Get("hero/wave")).offline);
  Must(Cached().Upload(WaveBundle(2), "hero/wave"));
  server_.Stop();
  for (const char* id : {"keyreel://1@1", "HERO/wave@1"}) {
    const Asset asset = Must(Cached().Get(id));
    EXPECT_TRUE(asset.offline);
    EXPECT_EQ(Difference(asset.bundle, WaveBundle(1)), "");
  }
  for (const char* id : {"keyreel://1", "hero/wave", "hero/wave@2"}) {
    EXPECT_ERROR(Cached().Get(id), kUnavailable, "cannot reach the server at " + server_.client_options().server);
  }
}

TEST_F(Sdk, NeverTakesOneStoresVersionForAnothers) {
  Must(Cached().Upload(WaveBundle(1), "hero/wave"));
  Must(Cached().Get("keyreel://1@1"));
  server_.Stop();
  server_.Start(/*fresh=*/true);
  EXPECT_ERROR(Cached().Get("keyreel://1@1"), kNotFound, "does not exist");
  Must(Cached().Upload(WaveBundle(2), "hero/wave"));
  EXPECT_EQ(Difference(Must(Cached().Get("keyreel://1@1")).bundle, WaveBundle(2)), "");
  server_.Stop();
  EXPECT_EQ(Difference(Must(Cached().Get("keyreel://1@1")).bundle, WaveBundle(2)), "");
}

TEST_F(Sdk, DownloadsOnlyWhatTheCacheLacksOrHasDamaged) {
  Must(Cached().Upload(NoisyBundle(1000, 1), "hero/wave"));
  const uint64_t whole = Downloaded(Cached(), "hero/wave");
  EXPECT_GT(whole, 20000);
  EXPECT_EQ(Downloaded(Cached(), "hero/wave"), 0);
  for (const fs::path& file : CacheFiles()) std::fstream(file, std::ios::in | std::ios::out).seekp(40) << "damage";
  server_.Stop();
  EXPECT_ERROR(Cached().Get("hero/wave@1"), kUnavailable, "cannot reach");
  server_.Start();
  EXPECT_EQ(Downloaded(Cached(), "hero/wave"), whole);
  EXPECT_EQ(Downloaded(Cached(), "hero/wave"), 0);
}

TEST_F(Sdk, KeepsTheCacheWithinItsSizeByDroppingWhatWasUsedLongestAgo) {
  const Client client = Cached(200000);
  const fs::path bystander = cache_.Write("notes.txt", "mine");
  for (unsigned seed = 0; seed < 12; ++seed) {
    Must(client.Upload(NoisyBundle(1000, seed), "hero/" + std::to_string(seed)));
    Must(client.Get("hero/" + std::to_string(seed)));
    EXPECT_EQ(Downloaded(client, "hero/0"), 0);
    EXPECT_LE(CacheBytes(), 200000);
  }
  EXPECT_GT(Downloaded(client, "hero/1"), 0);
  Must(client.Upload(NoisyBundle(20000, 0), "hero/larger than the cache"));
  Must(client.Get("hero/larger than the cache"));
  EXPECT_LE(CacheBytes(), 200000);
  EXPECT_TRUE(fs::exists(bystander));
}

TEST_F(Sdk, CachesNothingOfAPreview) {
  const std::string id = Must(Cached().RegisterPreview(NoisyBundle(1000, 1))).id();
  Must(Cached().Get(id));
  EXPECT_LT(CacheBytes(), 200);
  server_.Advance(absl::Hours(2));
  EXPECT_ERROR(Cached().Get(id), kNotFound, "expired");
}

TEST_F(Sdk, WorksWhenTheCacheCannotBeWritten) {
  ClientOptions options = server_.client_options();
  options.cache_directory = cache_.Write("a file", "");
  Must(Client(options).Upload(WaveBundle(), "hero/wave"));
  EXPECT_EQ(Difference(Must(Client(options).Get("hero/wave")).bundle, WaveBundle()), "");
}

TEST_F(Sdk, WaitsForAServerThatComesBackUnlessItsDeadlineOrStopComesFirst) {
  ClientOptions options = server_.client_options();
  options.patience = absl::Minutes(2);
  const Client client(options);
  server_.Stop();
  EXPECT_ERROR(client.Describe("hero/wave", {.timeout = absl::Milliseconds(100)}), kDeadlineExceeded, "100ms");
  std::stop_source stop;
  auto stopped =
      std::async(std::launch::async, [&] { return client.ListAssets("", {.call = {.stop = stop.get_token()}}); });
  auto upload = std::async(std::launch::async, [&] { return client.Upload(WaveBundle(), "hero/wave"); });
  absl::SleepFor(absl::Milliseconds(200));
  stop.request_stop();
  EXPECT_ERROR(stopped.get(), kCancelled, "stopped");
  server_.Start();
  EXPECT_EQ(Must(upload.get()).info().id(), "keyreel://1@1");
}

TEST_F(Sdk, StoresNothingOfAnUploadThatIsStopped) {
  std::stop_source stop;
  const auto halfway = [&](const Progress& progress) { return progress.done > 0 && stop.request_stop(); };
  EXPECT_ERROR(server_.client().Upload(NoisyBundle(100000, 1), "hero/wave",
                                       {.call = {.stop = stop.get_token(), .progress = halfway}}),
               kCancelled, "stopped");
  server_.Stop();
  server_.Start();
  EXPECT_EQ(server_.Count("SELECT (SELECT count(*) FROM blobs) + (SELECT count(*) FROM assets)"), 0);
}

TEST_F(Sdk, RefusesBadArgumentsWithTheCause) {
  Bundle cyclic = WaveBundle();
  cyclic.skeleton.joints[0].parent = 2;
  EXPECT_ERROR(server_.client().Upload(cyclic, "hero/wave"), kInvalidArgument, "no cycles");
  EXPECT_ERROR(server_.client().Upload(WaveBundle(), "hero/\xff"), kInvalidArgument, "UTF-8");
  EXPECT_ERROR(server_.client().Upload(WaveBundle(), "hero/../wave"), kInvalidArgument, "only dots");
  EXPECT_ERROR(Client({.server = "http://host/"}).ListAssets(""), kInvalidArgument, "HOST:PORT");
}

}  // namespace
}  // namespace keyreel
