// Limits on rate, streams and size, and clients that stall.
#include <future>
#include <latch>

#include "absl/strings/str_cat.h"
#include "tests/server/studio.h"

namespace keyreel {
namespace {

class Limits : public Studio {
 protected:
  void Restart() {
    server_.Stop();
    server_.Start();
  }

  // Its client stops once the server has asked for its blobs, until `resume_` opens.
  std::future<absl::Status> Stall(const Client& client, const std::string& name) {
    const auto stalled = std::make_shared<std::latch>(1);
    auto result = std::async(std::launch::async, [this, client, name, stalled] {
      const auto wait = [&](const Progress& /*progress*/) {
        if (!stalled->try_wait()) stalled->count_down();
        resume_.wait();
      };
      return client.Upload(NoisyBundle(10, 1), name, {.call = {.progress = wait}}).status();
    });
    stalled->wait();
    return result;
  }

  std::latch resume_{1};
};

TEST(Rate, AllowsABurstAndThenTheRateToEachCallerApart) {
  const TestDirectory directory;
  const auto store = Must(Store::Open({directory.path()}));
  absl::Time now = absl::UnixEpoch();
  Gate gate({.calls_per_second = 10}, [&] { return now; });
  EXPECT_ERROR(gate.Admit({}, Gate::Kind::kCall), kUnavailable, "users");
  Must(gate.Load(store->database()));
  const auto admitted = [&](const std::string& peer) {
    int count = 0;
    for (int call = 0; call < 100; ++call) count += gate.Admit({.peer = peer}, Gate::Kind::kCall).ok() ? 1 : 0;
    return count;
  };
  EXPECT_EQ(admitted("a"), 20);
  EXPECT_ERROR(gate.Admit({.peer = "a"}, Gate::Kind::kCall), kResourceExhausted, "10 calls a second");
  EXPECT_EQ(admitted("b"), 20);
  now += absl::Milliseconds(500);
  EXPECT_EQ(admitted("a"), 5);
  now -= absl::Hours(1);
  EXPECT_EQ(admitted("a"), 0);
  now += absl::Seconds(1);
  EXPECT_EQ(admitted("a"), 10);
}

TEST_F(Limits, TheSdkWaitsOutTheRate) {
  server_.limits.calls_per_second = 10;
  Restart();
  for (int call = 0; call < 25; ++call) EXPECT_OK(root_.WhoAmI());
}

TEST_F(Limits, StalledUploadsUseUpOnlyTheirOwnUsersPlaces) {
  server_.limits.transfers = 150;
  Restart();
  const Client stalling = With(root_token_, absl::ZeroDuration());
  const Client other = Member("w", v1::ROLE_WRITER);
  std::vector<std::future<absl::Status>> uploads(server_.limits.transfers);
  for (size_t index = 0; index < uploads.size(); ++index)
    uploads[index] = Stall(stalling, absl::StrCat("hero/", index));
  EXPECT_ERROR(stalling.Upload(Ramp(0, 2), "hero/walk"), kResourceExhausted, "limit of 150 uploads and downloads");
  EXPECT_OK(stalling.Get("hero/walk"));
  EXPECT_OK(other.Upload(Ramp(0, 2), "hero/walk"));
  resume_.count_down();
  for (auto& upload : uploads) EXPECT_OK(upload.get());
}

TEST_F(Limits, AStalledUploadLosesItsPlaceAndCanGoOnLater) {
  server_.limits.transfers = 1;
  server_.transport.stall_timeout = absl::Milliseconds(300);
  Restart();
  std::future<absl::Status> upload = Stall(root_, "hero/slow");
  EXPECT_OK(root_.Upload(Ramp(0, 2), "hero/walk"));
  resume_.count_down();
  EXPECT_OK(upload.get());
}

TEST_F(Limits, WatchesAreCountedAndTheirPlacesComeBack) {
  server_.limits.watches = 1;
  Restart();
  const auto stop = [](const v1::ChangePage& /*page*/) { return false; };
  EXPECT_OK(root_.WatchChanges({}, [&](const v1::ChangePage& /*page*/) {
    EXPECT_ERROR(With(root_token_, absl::ZeroDuration()).WatchChanges({}, stop), kResourceExhausted,
                 "limit of 1 watches");
    return false;
  }));
  EXPECT_OK(root_.WatchChanges({}, stop));
}

}  // namespace
}  // namespace keyreel
