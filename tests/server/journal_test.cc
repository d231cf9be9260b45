// The change feed and the audit log.
#include <future>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/model/words.h"
#include "tests/server/studio.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Journal = Studio;

v1::ChangeFilter Filter(const std::string& text) { return Parsed<v1::ChangeFilter>(text); }

std::vector<std::string> Lines(const absl::StatusOr<v1::ChangePage>& page) {
  std::vector<std::string> lines;
  const v1::ChangePage found = Must(page);
  for (const v1::Change& it : found.changes()) {
    lines.push_back(absl::StrCat(it.user(), " ", EnumWord(it.action()), " ", it.name(), ":", it.detail()));
  }
  return lines;
}

TEST_F(Journal, TellsEachReaderOnlyOfTheirProjects) {
  const Client reader = Member("r", v1::ROLE_READER);
  const Client outsider = Member("o", v1::ROLE_READER, "prop");
  const v1::ChangeFilter since = Filter("cursor: '" + Must(root_.ListChanges(Filter("cursor: 'now'"))).cursor() + "'");
  Must(root_.Upload(Ramp(0, 2), "hero/walk", {.provenance = Parsed<v1::Provenance>("message: 'faster'")}));
  Must(root_.Upload(Ramp(0, 2), "hero/walk"));
  Must(root_.Upload(Ramp(0, 3), "hero/walk", {.dry_run = true}));
  Must(root_.Upload(Ramp(0, 3), "hero/developers/root/try"));
  Must(root_.Rename("hero/walk", "hero/run"));
  Must(root_.Rename("hero/run", "prop/run"));
  EXPECT_THAT(Lines(reader.ListChanges(since)),
              ElementsAre("root version_added hero/walk:faster", "root renamed hero/run:hero/walk",
                          "root moved_away hero/run:"));
  EXPECT_THAT(Lines(outsider.ListChanges(since)), ElementsAre("root renamed prop/run:"));
  EXPECT_THAT(Lines(reader.ListChanges(Filter("folder: 'hero/developers'"))),
              ElementsAre("root version_added hero/developers/root/try:"));
  EXPECT_THAT(Lines(reader.ListChanges(Filter("folder: 'hero/wal'"))), IsEmpty());
}

TEST_F(Journal, TheAuditLogAlsoTellsOfAccessAndOnlyToAdmins) {
  const Client lead = Member("lead", v1::ROLE_ADMIN);
  const Client writer = Member("w", v1::ROLE_WRITER);
  Must(lead.SetRole("w", "hero", v1::ROLE_READER));
  Must(writer.RevokeToken(Must(writer.CreateToken({})).token().id()));
  EXPECT_THAT(Lines(root_.ListAuditLog(Filter("user: 'W'"))),
              ElementsAre("w token_created :w, token 4", "w token_revoked :w, token 4"));
  EXPECT_THAT(Lines(lead.ListAuditLog(Filter("user: 'w'"))), IsEmpty());
  EXPECT_THAT(Lines(lead.ListAuditLog(Filter("user: 'lead'"))), ElementsAre("lead role_set hero:w, reader"));
  EXPECT_THAT(Lines(lead.ListChanges(Filter("user: 'lead'"))), IsEmpty());
  EXPECT_ERROR(writer.ListAuditLog({}), kPermissionDenied, "audit log");
}

TEST_F(Journal, AWatchEndsWithItsToken) {
  const Client reader = Member("r", v1::ROLE_READER);
  int pages = 0;
  const auto revoke = [&](const v1::ChangePage& /*page*/) {
    ++pages;
    Must(root_.RevokeToken(Must(root_.ListTokens("r")).at(0).id()));
    Must(root_.Upload(Ramp(0, 2), "hero/walk"));
    return true;
  };
  EXPECT_ERROR(reader.WatchChanges(Filter("cursor: 'now'"), revoke), kUnauthenticated, "revoked");
  EXPECT_EQ(pages, 1);
}

TEST(ChangeFeed, RefusesAnotherStoresCursor) {
  TestServer server;
  const std::string cursor = Must(server.client().ListChanges({})).cursor();
  server.Stop();
  server.Start(true);
  EXPECT_ERROR(server.client().ListChanges(Filter("cursor: '" + cursor + "'")), kFailedPrecondition,
               "not from this store");
}

TEST(ChangeFeed, SkipsAndRepeatsNothingAcrossWritersPagesAndARestart) {
  constexpr int kWriters = 4;
  constexpr int kVersions = 600;
  TestServer server;
  ClientOptions patient = server.client_options();
  patient.patience = absl::Minutes(1);
  std::vector<std::string> expected;
  for (int version = 1; version <= kVersions + 1; ++version) expected.push_back(absl::StrCat("keyreel://1@", version));
  const auto follow = [&] {
    std::vector<std::string> ids;
    Must(Client(patient).WatchChanges(Filter("folder: 't/a'"), [&](const v1::ChangePage& page) {
      for (const v1::Change& change : page.changes()) ids.push_back(change.id());
      return ids.size() < expected.size();
    }));
    return ids;
  };
  auto early = std::async(std::launch::async, follow);
  {
    std::vector<std::jthread> writers(kWriters);
    for (int writer = 0; writer < kWriters; ++writer) {
      writers[writer] = std::jthread([&, writer] {
        const Client client(patient);
        for (int version = writer; version < kVersions; version += kWriters)
          EXPECT_OK(client.Upload(Ramp(0, static_cast<float>(version)), "t/a"));
      });
    }
  }
  server.Stop();
  server.Start();
  Must(server.client().Upload(Ramp(0, -1), "t/a"));
  EXPECT_EQ(early.get(), expected);
  EXPECT_EQ(follow(), expected);
}

}  // namespace
}  // namespace keyreel
