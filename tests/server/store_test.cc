#include "server/library/check.h"
#include "server/library/library.h"
#include "server/store/sqlite_database.h"
#include "tests/server/faulty_disk.h"
#include "tests/server/open_library.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using Access = Database::Access;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Store, KeepsEveryAcknowledgedUploadThroughAPowerCut) {
  const TestDirectory directory;
  constexpr int kUploads = 5;
  {
    const FaultyDisk disk;
    OpenLibrary live(directory / "live");
    for (int version = 1; version <= kUploads; ++version) {
      Must(live.Upload(WaveBundle(static_cast<float>(version))));
      FaultyDisk::CopySurvivors(directory / "live", directory / std::to_string(version));
    }
  }
  for (int cut = 1; cut <= kUploads; ++cut) {
    OpenLibrary after(directory / std::to_string(cut));
    for (int version = 1; version <= cut; ++version) {
      EXPECT_TRUE(after.Has("hero/wave@" + std::to_string(version), WaveBundle(static_cast<float>(version))));
    }
    EXPECT_THAT(CheckStore(*after.store).faults, IsEmpty());
  }
}

TEST(Store, RefusesASecondServerByNameAndKeepsItsIdentity) {
  const TestDirectory directory;
  auto first = Must(Store::Open({directory / "data"}));
  const std::string identity = first->identity();
  EXPECT_ERROR(Store::Open({directory / "data"}), kFailedPrecondition, "data: another keyreel-server (process ");
  EXPECT_EQ(Must(Store::Inspect({directory / "data"}))->identity(), identity);
  first.reset();
  EXPECT_EQ(Must(Store::Open({directory / "data"}))->identity(), identity);
  EXPECT_NE(Must(Store::Open({directory / "other"}))->identity(), identity);
}

TEST(Store, RefusesANewerReleasesStoreAndLeavesItAlone) {
  const TestDirectory directory;
  OpenLibrary(directory.path()).Run("PRAGMA user_version = 999");
  const std::string before = Must(ReadWholeFile(directory / "keyreel.db"));
  EXPECT_ERROR(Store::Open({directory.path()}), kFailedPrecondition, "newer release: its format version is 999");
  EXPECT_ERROR(Store::Inspect({directory.path()}), kFailedPrecondition, "newer release");
  EXPECT_EQ(Must(ReadWholeFile(directory / "keyreel.db")), before);
}

TEST(Store, RefusesWhatIsNotItsOwnDatabase) {
  const TestDirectory directory;
  OpenLibrary(directory / "foreign").Run("PRAGMA application_id = 7");
  EXPECT_ERROR(Store::Open({directory / "foreign"}), kFailedPrecondition, "another program's database");
  directory.Write("text/keyreel.db", std::string(5000, 'x'));
  EXPECT_ERROR(Store::Open({directory / "text"}), kDataLoss, "damaged");
}

TEST(Migrations, RunOnceEachInOrderAndAllOrNone) {
  const TestDirectory directory;
  const char* create = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (3);";
  const char* twice = "UPDATE t SET n = 2 * n;";
  const auto open = [&](const std::vector<const char*>& scripts) {
    return OpenSqliteDatabase(directory / "db", scripts);
  };
  const auto number = [](const std::unique_ptr<Database>& database) {
    const auto query = [](Transaction& transaction) { return transaction.Query("SELECT n FROM t", {}); };
    return Must(database->Get(Access::kRead, query)).at(0).Integer(0);
  };
  EXPECT_EQ(number(Must(open({create}))), 3);
  EXPECT_FALSE(open({create, twice, "nonsense"}).ok());
  EXPECT_EQ(number(Must(open({create}))), 3);
  EXPECT_EQ(number(Must(open({create, twice}))), 6);
  EXPECT_EQ(number(Must(open({create, twice}))), 6);
}

TEST(Check, FindsEachKindOfDamage) {
  const std::vector<std::pair<std::string, std::string>> damages = {
      {"UPDATE blobs SET data = x'00', pack = NULL WHERE width = 4", "does not match its hash"},
      {"DELETE FROM blobs WHERE width = 4", "is missing"},
      {"UPDATE blobs SET width = 1 WHERE width = 4", "is not what its row says"},
      {"UPDATE versions SET digest = x'00' WHERE asset = 1", "does not match its digest"},
      {"UPDATE versions SET manifest = x'ff' WHERE asset = 1", "no readable manifest"},
      {"DELETE FROM versions WHERE asset = 1 AND version = 1", "hero/wave@1"}};
  for (const auto& [sql, fault] : damages) {
    const TestDirectory directory;
    OpenLibrary open(NewPlace(directory.path()));
    Must(open.Upload(WaveBundle(1)));
    Must(open.Upload(WaveBundle(2)));
    ASSERT_THAT(CheckStore(*open.store).faults, IsEmpty());
    open.Run(sql);
    EXPECT_THAT(CheckStore(*open.store).faults, testing::Contains(HasSubstr(fault))) << sql;
  }
}

}  // namespace
}  // namespace keyreel
