// Two servers on one PostgreSQL database.
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "server/store/migrations.h"
#include "server/store/postgres_connection.h"
#include "tests/server/studio.h"

namespace keyreel {
namespace {

using Access = Database::Access;

float EndOf(const Asset& asset) { return asset.bundle.clip->tracks.begin()->second->keys().values.at(3); }

class TwoServers : public Studio {
 protected:
  Client There(const std::string& token) const {
    ClientOptions options = other_.client_options();
    options.token = token;
    return Client(options);
  }

  void Run(const std::string& sql) {
    Must(Must(PostgresConnection::Open(server_.place().postgres.url, absl::Minutes(1)))->RunScript(sql));
  }

  TestServer other_{server_.place()};
  Client there_ = There(root_token_);
};

TEST_F(TwoServers, NeverServeWhatAnAcknowledgedWriteHasOutdated) {
  for (int round = 2; round < 30; ++round) {
    // This keeps a reply ready there, and its memory trusted.
    const std::jthread reader([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) EXPECT_OK(there_.Get("hero/walk"));
    });
    Must(root_.Upload(Ramp(0, static_cast<float>(round)), "hero/walk"));
    ASSERT_EQ(EndOf(Must(there_.Get("hero/walk"))), round);
    Must(root_.SetLabel("hero/walk", "approved"));
    ASSERT_EQ(EndOf(Must(there_.Get("hero/walk@approved"))), round);
  }
  Must(root_.Rename("hero/walk", "hero/stroll"));
  EXPECT_ERROR(there_.Get("hero/walk"), kNotFound, "hero/walk");
}

TEST_F(TwoServers, AgreeAtOnceOnTokensRolesAndLocks) {
  const std::string token = Add(root_, "mika");
  const Client mika = There(token);
  EXPECT_FALSE(mika.Get("hero/walk").ok());
  Must(root_.SetRole("mika", "hero", v1::ROLE_WRITER));
  EXPECT_OK(mika.Get("hero/walk"));
  Must(root_.AcquireLock("hero/walk"));
  EXPECT_ERROR(mika.Upload(Ramp(0, 2), "hero/walk"), kAborted, "root");
  Must(root_.RevokeToken(Must(mika.WhoAmI()).token().id()));
  EXPECT_ERROR(mika.Get("hero/walk"), kUnauthenticated, "revoked");
}

TEST_F(TwoServers, SharePreviewsAndLiveIds) {
  EXPECT_EQ(EndOf(Must(there_.Get(Must(root_.RegisterPreview(Ramp(0, 7))).id()))), 7);
  const std::string key = Client::NewLiveKey();
  const std::string live = Must(root_.SetLive(Ramp(0, 1), key)).id();
  const auto follow = [&](const v1::VersionInfo& info) {
    EXPECT_EQ(EndOf(Must(there_.Get(live))), info.version());
    if (info.version() < 3) Must(root_.SetLive(Ramp(0, static_cast<float>(info.version() + 1)), key));
    return info.version() < 3;
  };
  EXPECT_OK(there_.WatchLive(live, follow, {.timeout = absl::Minutes(1)}));
}

TEST_F(TwoServers, GiveAFeedEveryChangeOnceWhileBothAreWrittenTo) {
  constexpr int kWriters = 6;
  constexpr size_t kEach = 10;
  v1::ChangeFilter filter = Parsed<v1::ChangeFilter>("cursor: 'now'");
  filter.set_cursor(Must(root_.ListChanges(filter)).cursor());
  std::vector<std::jthread> writers(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) {
    writers[writer] = std::jthread([this, writer] {
      for (size_t clip = 0; clip < kEach; ++clip)
        EXPECT_OK((writer % 2 == 0 ? root_ : there_).Upload(Ramp(0, 1), absl::StrCat("hero/", writer, "-", clip)));
    });
  }
  std::set<std::string> heard;
  const auto hear = [&](const v1::ChangePage& page) {
    for (const v1::Change& change : page.changes()) EXPECT_TRUE(heard.insert(change.name()).second) << change.name();
    return heard.size() < kWriters * kEach;
  };
  EXPECT_OK(there_.WatchChanges(filter, hear, {.timeout = absl::Minutes(2)}));
}

TEST_F(TwoServers, TellOfAChangeOnlyOnceAGetWouldShowIt) {
  v1::ChangeFilter filter = Parsed<v1::ChangeFilter>("cursor: 'now'");
  for (int round = 2; round < 22; ++round) {
    filter.set_cursor(Must(there_.ListChanges(filter)).cursor());
    Must(there_.Get("hero/walk"));
    const std::jthread writer([&] { EXPECT_OK(root_.Upload(Ramp(0, static_cast<float>(round)), "hero/walk")); });
    const auto is_empty = [](const v1::ChangePage& page) { return page.changes().empty(); };
    while (round % 2 == 0 && is_empty(Must(there_.ListChanges(filter)))) continue;
    if (round % 2 == 1) Must(there_.WatchChanges(filter, is_empty));
    ASSERT_EQ(EndOf(Must(there_.Get("hero/walk"))), round);
  }
}

TEST_F(TwoServers, LetNoWriteCommitBeforeOneThatBeganEarlier) {
  std::future<absl::StatusOr<v1::Receipt>> later;
  Must(server_.library().store().database().Run(Access::kWrite, [&](Transaction& /*transaction*/) {
    later = std::async(std::launch::async, [&] { return there_.Upload(Ramp(0, 1), "hero/later"); });
    while (other_.Count("SELECT count(*) FROM pg_locks WHERE NOT granted") == 0) std::this_thread::yield();
    EXPECT_ERROR(there_.Describe("hero/later"), kNotFound, "hero/later");
    return absl::OkStatus();
  }));
  EXPECT_OK(later.get());
}

TEST_F(TwoServers, ForgetEverythingAfterMissingANotice) {
  Must(there_.Get("hero/walk"));
  Run("UPDATE assets SET name_key = 'hero/gone' WHERE id = 1; UPDATE notices SET nonce = -1");
  Peers::AwaitOthers();
  EXPECT_ERROR(there_.Get("hero/walk"), kNotFound, "hero/walk");
}

TEST_F(TwoServers, ServeAClientThatHasBothWhicheverOneIsAway) {
  ClientOptions options = server_.client_options();
  options.server += ", " + other_.client_options().server;
  options.token = root_token_;
  options.patience = absl::Seconds(30);
  const Client client(options);
  float end = 2;
  for (TestServer* away : {&server_, &other_, &server_}) {
    away->Stop();
    Must(client.Upload(Ramp(0, ++end), "hero/walk"));
    EXPECT_EQ(EndOf(Must(client.Get("hero/walk"))), end);
    away->Start();
  }
}

TEST_F(TwoServers, RefuseWritesOnceANewerReleaseHasUpgradedTheDatabase) {
  Run("UPDATE keyreel_format SET version = 999");
  EXPECT_ERROR(there_.Upload(Ramp(0, 2), "hero/walk"), kUnavailable, "another release has upgraded it");
  EXPECT_ERROR(Store::Open(server_.place()), kFailedPrecondition, "newer release: its format version is 999");
}

TEST_F(TwoServers, KeepAnyCharacterOfAUsersText) {
  const std::string text("it's $1; \\x00 \0 é", 18);
  Must(root_.AddComment("hero/walk", "it's $1; \\x00 é"));
  EXPECT_EQ(Must(there_.ListComments("hero/walk")).items.at(0).text(), "it's $1; \\x00 é");
  const auto echo = [&](Transaction& transaction) { return FirstTexts(transaction.Query("SELECT ?1", {text})); };
  EXPECT_THAT(Must(other_.library().store().database().Get(Access::kRead, echo)), testing::ElementsAre(text));
}

TEST(PostgresMigrations, RunOnceEachAndAllOrNoneHoweverManyStartTogether) {
  const PostgresOptions options = NewPlace({}).postgres;
  const char* create = "CREATE TABLE t (n BIGINT); INSERT INTO t VALUES (3); SELECT pg_sleep(0.2)";
  const char* twice = "UPDATE t SET n = 2 * n; SELECT pg_sleep(0.2)";
  const auto open_together = [&](const std::vector<const char*>& scripts, int64_t expected) {
    std::vector<std::jthread> servers(4);
    for (std::jthread& server : servers) {
      server = std::jthread(
          [&] { EXPECT_EQ(Number(*Must(OpenPostgresDatabase(options, scripts)), "SELECT n FROM t"), expected); });
    }
  };
  open_together({create}, 3);
  EXPECT_FALSE(OpenPostgresDatabase(options, {create, twice, "nonsense"}).ok());
  open_together({create}, 3);
  open_together({create, twice}, 6);
}

TEST(PostgresStore, RefusesAnotherProgramsTables) {
  const StorePlace place = NewPlace({});
  EXPECT_ERROR(Store::Inspect(place), kNotFound, "holds no store");
  Must(Must(PostgresConnection::Open(place.postgres.url, absl::Minutes(1)))->RunScript("CREATE TABLE shots ()"));
  EXPECT_ERROR(Store::Open(place), kFailedPrecondition, "another program's tables");
}

TEST(PostgresStore, ReportsALostConnectionWhateverTheWorkMadeOfIt) {
  const auto store = Must(Store::Open(NewPlace({})));
  const absl::Status status = store->database().Run(Access::kWrite, [](Transaction& transaction) {
    Must(transaction.Run("INSERT INTO purged VALUES (1, 1)", {}));
    transaction.Run("SELECT pg_terminate_backend(pg_backend_pid())", {}).IgnoreError();
    return absl::NotFoundError("nothing is there");
  });
  EXPECT_ERROR(status, kUnavailable, "cannot use its database");
  EXPECT_EQ(Number(store->database(), "SELECT count(*) FROM purged"), 0);
}

TEST(PostgresStore, TakesTheLockFromAWriterThatHasFrozen) {
  StorePlace place = NewPlace({});
  place.postgres.patience = absl::Seconds(2);
  const auto store = Must(Store::Open(place));
  const auto frozen = Must(PostgresConnection::Open(place.postgres.url, absl::Minutes(1)));
  Must(frozen->RunScript("BEGIN; LOCK keyreel_format IN EXCLUSIVE MODE"));
  const auto write = [&] {
    return store->database().Run(Access::kWrite, [](Transaction&) { return absl::OkStatus(); });
  };
  EXPECT_ERROR(write(), kUnavailable, "another write is taking long");
  EXPECT_TRUE(write().ok() || write().ok() || write().ok());
  EXPECT_FALSE(frozen->RunScript("COMMIT").ok());
}

TEST(PostgresStore, GivesUpOnAStatementThatIsSilent) {
  StorePlace place = NewPlace({});
  Must(Store::Open(place));
  place.postgres.patience = absl::Seconds(1);
  const auto sleep = [](Transaction& transaction) { return transaction.Run("SELECT 1 FROM pg_sleep(20)", {}); };
  EXPECT_ERROR(Must(Store::Inspect(place))->database().Run(Access::kRead, sleep), kUnavailable, "does not answer");
}

}  // namespace
}  // namespace keyreel
