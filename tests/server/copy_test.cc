// Copying a store to SQLite or, on a cluster, to and from PostgreSQL and S3.
#include <set>

#include "absl/strings/match.h"
#include "server/library/store_copy.h"
#include "server/store/migrations.h"
#include "server/store/sqlite_database.h"
#include "server/store/table_copy.h"
#include "tests/server/studio.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;

void Quiet(const std::string& /*line*/) {}

class Copies : public Studio {
 protected:
  Copies() {
    Bundle wave = WaveBundle(2);
    wave.mesh = TriangleMesh();
    Must(root_.Upload(wave, "hero/wave"));
    Must(root_.Upload(Ramp(0, 2), "hero/walk"));
    Must(root_.SetLabel("hero/walk@1", "approved"));
    Must(root_.AddComment("hero/walk", "Nice"));
    Must(root_.AcquireLock("hero/wave"));
    Must(root_.SetExternalId("hero/walk@1", "roblox/user/1", "77"));
    Must(root_.UpdateNotes("hero/walk", Parsed<v1::NotesChange>("add_tags: 'sneaky'")));
    Must(root_.Upload(Ramp(0, 3), "hero/trashed"));
    Must(root_.Delete("hero/trashed"));
    last_id_ = Must(root_.Upload(Ramp(0, 4), "hero/purged")).info().id();
    Must(root_.Delete("hero/purged"));
    Must(root_.Purge({"hero/purged"}));
    Must(root_.SetRole("mika", "hero", v1::ROLE_WRITER));
    preview_ = Must(root_.RegisterPreview(Ramp(0, 5))).id();
  }

  // All that a user is told of the store.
  std::string Everything(const Client& client) const {
    std::string text;
    const auto add = [&](const auto& messages) {
      for (const auto& message : messages) text += message.DebugString();
    };
    add(Must(client.ListAssets("")).items);
    add(Must(client.ListVersions("hero/walk")).items);
    add(Must(client.ListLabels("hero/walk")));
    add(Must(client.ListComments("hero/walk")).items);
    add(Must(client.ListLocks("")).items);
    add(Must(client.ListExternalIds("hero")));
    add(Must(client.ListTrash("")));
    add(Must(client.ListDependents("keyreel://2")));
    add(Must(client.Search(Parsed<v1::SearchQuery>("text: 'sneak'"))).items);
    add(Must(client.ListChanges({})).changes());
    return text + Must(client.Get(preview_)).info.DebugString() + Must(client.Get("hero/wave")).info.DebugString();
  }

  Client MikaAt(const TestServer& server) const {
    ClientOptions options = server.client_options();
    options.token = token_;
    return Client(options);
  }

  TestDirectory directory_;
  std::string token_ = Add(root_, "mika");
  std::string last_id_;
  std::string preview_;
};

TEST_F(Copies, KeepEverythingThereAndBackAndReuseNoId) {
  const std::string expected = Everything(With(token_));
  ASSERT_THAT(expected, testing::HasSubstr("sneaky"));
  const StorePlace there{directory_ / "there"};
  const StorePlace back = NewPlace(directory_ / "back");
  const int64_t temporary_bytes = server_.Count("SELECT temporary_bytes FROM store");
  EXPECT_ERROR(CopyStore(server_.place(), there, Quiet), kFailedPrecondition, "a server is using it");
  server_.Stop();
  Must(CopyStore(server_.place(), there, Quiet));
  Must(CopyStore(there, back, Quiet));
  for (const StorePlace& place : {there, back}) {
    TestServer server(place);
    const Client mika = MikaAt(server);
    EXPECT_EQ(Everything(mika), expected);
    EXPECT_EQ(server.Count("SELECT temporary_bytes FROM store"), temporary_bytes);
    EXPECT_EQ(Must(ParseId(Must(mika.Upload(Ramp(0, 6), "hero/new")).info().id())).number,
              Must(ParseId(last_id_)).number + 1);
  }
}

TEST_F(Copies, AreServedByNobodyUntilFinishedAndGoOnWhereTheyStopped) {
  const StorePlace to = NewPlace(directory_.path());
  const StorePlace& from = server_.place();
  const auto write = [&](const std::string& line) {
    if (line != "Verifying the copy") return;
    Must(OnCluster() ? OpenPostgresDatabase(from.postgres, PostgresMigrations())
                     : OpenSqliteDatabase(Store::DatabaseIn(from.directory), SqliteMigrations()))
        ->Run(Database::Access::kWrite, [](Transaction& it) { return AddJournalRow(it, {}); })
        .IgnoreError();
  };
  server_.Stop();
  EXPECT_ERROR(CopyStore(server_.place(), to, write), kAborted, "changed while it was being copied");
  EXPECT_ERROR(Store::Open(to), kFailedPrecondition, "unfinished copy");
  server_.Start();
  Must(root_.Upload(Ramp(0, 9), "hero/late"));
  const std::string expected = Everything(With(token_));
  server_.Stop();
  std::string copied;
  Must(CopyStore(server_.place(), to, [&](const std::string& line) {
    if (absl::StartsWith(line, "Copied")) copied = line;
  }));
  EXPECT_THAT(copied, testing::StartsWith("Copied 1 blob,"));
  EXPECT_EQ(Everything(MikaAt(TestServer(to))), expected);
  EXPECT_ERROR(CopyStore(server_.place(), to, Quiet), kAlreadyExists, "finished copy");
}

TEST_F(Copies, ReplaceNoStoreAndRefuseDamage) {
  const StorePlace taken = NewPlace(directory_ / "taken");
  Must(Store::Open(taken));
  Must(server_.library().store().database().Run(Database::Access::kWrite, [](Transaction& transaction) {
    return transaction.Run("UPDATE blobs SET hash = x'00' WHERE scope > 0", {});
  }));
  server_.Stop();
  EXPECT_ERROR(CopyStore(server_.place(), taken, Quiet), kAlreadyExists, "another store");
  if (OnCluster()) {
    const StorePlace sharing{.directory = directory_ / "sharing", .bucket = server_.place().bucket};
    EXPECT_ERROR(CopyStore(server_.place(), sharing, Quiet), kInvalidArgument, "share the original's prefix");
  }
  EXPECT_ERROR(CopyStore(server_.place(), {directory_ / "new"}, Quiet), kDataLoss, "does not match its hash");
}

TEST(CopiedTables, HaveEveryColumnOfEveryTableThatIsNotLeftOutOnPurpose) {
  const TestDirectory directory;
  const auto list = [](Transaction& transaction) {
    return FirstTexts(transaction.Query(
        transaction.dialect() == Dialect::kSqlite
            ? "SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
            : "SELECT table_name || '.' || column_name FROM information_schema.columns "
              "WHERE table_schema = current_schema() AND is_generated = 'NEVER'",
        {}));
  };
  const std::vector<std::string> all =
      Must(Must(Store::Open(NewPlace(directory.path())))->database().Get(Database::Access::kRead, list));
  std::set<std::string> rest(all.begin(), all.end());
  for (const CopiedTable& table : CopiedTables()) {
    for (const auto& column : table.columns) EXPECT_EQ(rest.erase(absl::StrCat(table.name, ".", column.name)), 1);
  }
  for (const char* start : {"store.", "blobs.", "packs.", "search", "cooks.", "arrivals.", "collection.", "unmarked.",
                            "sqlite_sequence.", "counters.", "notices.", "keyreel_format."}) {
    std::erase_if(rest, [&](const std::string& column) { return absl::StartsWith(column, start); });
  }
  EXPECT_THAT(rest, ElementsAre());
}

}  // namespace
}  // namespace keyreel
