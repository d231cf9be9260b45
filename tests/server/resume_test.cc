// Uploads that are interrupted.
#include <string>
#include <thread>
#include <vector>

#include "tests/server/open_library.h"
#include "tests/server/test_server.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

// Its bundle has two blobs.
class Resuming : public testing::Test {
 protected:
  absl::Status SendFirstBlob(const Caller& caller = Caller::Operator()) {
    return upload_.Run(
        server_.library(), [](size_t sent) { return sent < 1; }, caller);
  }

  int64_t Kept() { return server_.Count("SELECT count(*) FROM arrivals"); }

  void ExpectStored() { EXPECT_EQ(Difference(Must(server_.client().Get("hero/wave@1")).bundle, bundle_), ""); }

  TestServer server_;
  const Bundle bundle_ = NoisyBundle(100, 1);
  ScriptedUpload upload_{bundle_, "hero/wave"};
};

TEST_F(Resuming, SendsOnlyTheRestEvenAfterARestartAndShowsNothingUntilThen) {
  EXPECT_ERROR(SendFirstBlob(), kInvalidArgument, "Send it again to resume");
  EXPECT_EQ(server_.Count("SELECT count(*) FROM (SELECT 1 FROM projects UNION SELECT 1 FROM journal) t"), 0);
  server_.Stop();
  server_.Start();
  Must(server_.client().CollectGarbage());
  EXPECT_OK(upload_.Run(server_.library()));
  EXPECT_EQ(upload_.wanted(), 1);
  EXPECT_EQ(Kept(), 0);
  ExpectStored();
}

TEST_F(Resuming, ASlowUploadIsKeptAsItGoesAndAQuickOneIsNot) {
  for (const int seconds : {0, 3}) {
    const auto go_on = [&](size_t sent) {
      EXPECT_EQ(Kept(), seconds == 0 ? 0 : sent);
      server_.Advance(absl::Seconds(seconds));
      return true;
    };
    EXPECT_OK(ScriptedUpload(NoisyBundle(10, seconds), "hero/other").Run(server_.library(), go_on));
  }
  EXPECT_EQ(Kept(), 0);
}

TEST_F(Resuming, IsForTheSameUserOnly) {
  Caller other = Caller::Operator();
  other.token.user = 7;
  EXPECT_FALSE(SendFirstBlob(other).ok());
  EXPECT_OK(upload_.Run(server_.library()));
  EXPECT_EQ(upload_.wanted(), 2);
  EXPECT_EQ(Kept(), 1);
}

TEST_F(Resuming, EndsAfterADay) {
  EXPECT_FALSE(SendFirstBlob().ok());
  server_.Advance(absl::Hours(25));
  EXPECT_FALSE(upload_.Run(server_.library(), [](size_t /*sent*/) { return false; }).ok());
  EXPECT_EQ(upload_.wanted(), 2);
  Must(server_.library().Sweep());
  EXPECT_EQ(Kept(), 0);
}

TEST_F(Resuming, KeepsNoMoreThanTheQuotaAndHalfOfItForOneUser) {
  const TestDirectory directory;
  OpenLibrary open(directory.path(), {.resume_quota = 10000});
  Caller caller = Caller::Operator();
  for (unsigned seed = 0; seed < 40; ++seed) {
    caller.token.user = seed / 10;
    EXPECT_FALSE(ScriptedUpload(NoisyBundle(100, seed), "a/b")
                     .Run(
                         open.library, [](size_t n) { return n < 1; }, caller)
                     .ok());
  }
  EXPECT_THAT(Number(open.store->database(), "SELECT CAST(sum(size) AS BIGINT) FROM arrivals"),
              testing::AllOf(testing::Gt(5000), testing::Le(10000)));
  EXPECT_LE(Number(open.store->database(), "SELECT CAST(sum(size) AS BIGINT) FROM arrivals WHERE \"user\" = 0"), 5000);
}

TEST_F(Resuming, AFailedAttemptThatEndsDuringOrAfterItsRetryTakesNothingFromIt) {
  // The first attempt is found to have failed only once the second is on disk.
  const auto retry_then_fail = [&](size_t sent) {
    if (sent == 1) EXPECT_OK(ScriptedUpload(bundle_, "hero/wave").Run(server_.library()));
    return sent < 1;
  };
  EXPECT_FALSE(upload_.Run(server_.library(), retry_then_fail).ok());
  // What a retry has resumed from expires, and is swept, before its last blob.
  const Bundle next = NoisyBundle(100, 2);
  ScriptedUpload upload(next, "hero/wave");
  EXPECT_FALSE(upload.Run(server_.library(), [](size_t sent) { return sent < 1; }).ok());
  const auto clean_up = [&](size_t /*sent*/) {
    server_.Advance(absl::Hours(25));
    return server_.library().Sweep().ok() && server_.client().CollectGarbage().ok() && Kept() == 0;
  };
  EXPECT_OK(upload.Run(server_.library(), clean_up));
  EXPECT_EQ(upload.wanted(), 1);
  ExpectStored();
  EXPECT_EQ(Difference(Must(server_.client().Get("hero/wave@2")).bundle, next), "");
}

TEST_F(Resuming, OneCallOfTheSdkGoesOnFromWhereTheServerStopped) {
  const Bundle large = NoisyBundle(200000, 1);
  ClientOptions options = server_.client_options();
  options.patience = absl::Seconds(30);
  std::vector<uint64_t> totals;
  const auto progress = [&](const Progress& it) {
    if (it.done == 0) {
      totals.push_back(it.total);
      server_.Advance(absl::Seconds(3));
    }
    // The second blob has pushed out all of the first, and its own end has not been sent.
    if (totals.size() > 1 || it.done < it.total) return;
    while (Kept() == 0) std::this_thread::yield();
    server_.Stop();
    server_.Start();
  };
  EXPECT_OK(Client(options).Upload(large, "hero/large", {.call = {.progress = progress}}));
  ASSERT_EQ(totals.size(), 2);
  EXPECT_LT(totals[1], totals[0]);
  EXPECT_EQ(Difference(Must(server_.client().Get("hero/large")).bundle, large), "");
}

}  // namespace
}  // namespace keyreel
