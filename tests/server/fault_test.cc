// An I/O error, a full disk and a power cut, at each step of an upload, a collection and a migration in turn.
#include <filesystem>
#include <functional>
#include <string>

#include "server/library/check.h"
#include "server/library/trash.h"
#include "server/store/migrations.h"
#include "server/store/sqlite_database.h"
#include "tests/server/faulty_disk.h"
#include "tests/server/open_library.h"
#include "tests/support/composing.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using Access = Database::Access;
using Fault = FaultyDisk::Fault;
using testing::IsEmpty;

class Faults : public testing::TestWithParam<Fault> {
 protected:
  Faults() { Must(OpenLibrary(start_).Upload(WaveBundle(1))); }

  // Runs `trial` on a new copy of `start_` for one step after another, until the fault comes too late to strike.
  void AtEachStep(const std::function<void()>& trial) {
    for (step_ = 0, struck_ = true; struck_ && !HasFailure(); ++step_) {
      SCOPED_TRACE(step_);
      for (const fs::path& path : {live_, cut_}) fs::remove_all(path);
      fs::copy(start_, live_);
      const FaultyDisk disk;
      trial();
    }
    EXPECT_GT(step_, 10);
  }

  // Leaves in `cut_` what a power cut at its end would have.
  absl::Status Strike(const std::function<absl::Status()>& deed) {
    FaultyDisk::FailAfter(step_, GetParam());
    absl::Status status = deed();
    FaultyDisk::CopySurvivors(live_, cut_);
    struck_ = FaultyDisk::Mend();
    EXPECT_TRUE(status.ok() || struck_) << status;
    if (!status.ok() && GetParam() == Fault::kFull) EXPECT_ERROR(status, kResourceExhausted, "disk is full");
    return status;
  }

  // After a power cut, that is a disk that happened to keep even what was not synced.
  void AfterEachRestart(const std::function<void(OpenLibrary&)>& expect) {
    for (const fs::path& path : {live_, cut_}) {
      OpenLibrary after(path);
      EXPECT_THAT(CheckStore(*after.store).faults, IsEmpty());
      EXPECT_TRUE(after.Has("hero/wave@1", WaveBundle(1)));
      expect(after);
    }
  }

  TestDirectory directory_;
  fs::path start_ = directory_ / "start";
  fs::path live_ = directory_ / "live";
  fs::path cut_ = directory_ / "cut";
  int step_ = 0;
  bool struck_ = false;
};

TEST_P(Faults, AnUploadThatIsResumedStoresAllOrNothing) {
  Bundle bundle = WaveBundle(2);
  bundle.mesh = TriangleMesh();
  AtEachStep([&] {
    absl::Status status;
    {
      OpenLibrary live(live_);
      status = Strike([&] {
        ScriptedUpload upload(bundle, "hero/wave");
        EXPECT_FALSE(upload.Run(live.library, [](size_t sent) { return sent < 1; }).ok());
        return upload.Run(live.library);
      });
      EXPECT_EQ(live.Has("hero/wave@2", bundle), status.ok());
      if (GetParam() != Fault::kPowerCut) EXPECT_OK(live.Upload(WaveBundle(3), "hero/next"));
    }
    AfterEachRestart([&](OpenLibrary& after) {
      const bool stored = after.Has("hero/wave@2", bundle);
      EXPECT_TRUE(stored || !status.ok());
      EXPECT_EQ(Number(after.store->database(), "SELECT count(*) FROM assets WHERE type = 3"), stored ? 1 : 0);
    });
  });
}

TEST_P(Faults, ACollectionRemovesOnlyGarbageAndCanBeRunAgain) {
  int64_t needed = 0;
  {
    OpenLibrary open(start_);
    needed = Number(open.store->database(), "SELECT count(*) FROM blobs");
    for (const float degrees : {1.0F, 5.0F, 6.0F}) Must(open.Upload(WaveBundle(degrees), "hero/old"));
    Must(open.library.Write(open.caller, [](const Visit& visit) {
      Must(DeleteAssets(visit, Parsed<v1::DeleteRequest>("id: 'hero/old'")));
      return PurgeAssets(visit, Parsed<v1::PurgeRequest>("ids: 'hero/old'"));
    }));
  }
  AtEachStep([&] {
    absl::Status status;
    {
      OpenLibrary live(live_);
      status = Strike([&] { return live.Collect(); });
    }
    AfterEachRestart([&](OpenLibrary& after) {
      if (!status.ok()) EXPECT_OK(after.Collect());
      EXPECT_EQ(Number(after.store->database(), "SELECT count(*) FROM blobs"), needed);
    });
  });
}

// Makes `to` a store of the first format, with the rows of the one at `from`.
void Downgrade(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  const auto old = Must(OpenSqliteDatabase(Store::DatabaseIn(to), SqliteMigrations().first(1)));
  Must(old->Run(Access::kWrite, [&](Transaction& transaction) {
    Must(transaction.Run("ATTACH ?1 AS new", {Store::DatabaseIn(from).string()}));
    for (const std::string table : {"store", "projects", "assets", "versions", "uses", "blobs"}) {
      const std::string columns = table == "assets" ? "id, project, name, name_key, type, head" : "*";
      Must(transaction.Run(absl::StrCat("INSERT INTO main.", table, " SELECT ", columns, " FROM new.", table), {}));
    }
    return absl::OkStatus();
  }));
}

TEST_P(Faults, AMigrationBacksUpFirstAndRunsWholeOrNotAtAll) {
  fs::rename(start_, directory_ / "new");
  Downgrade(directory_ / "new", start_);
  AtEachStep([&] {
    const absl::Status status = Strike([&] { return Store::Open({live_}).status(); });
    const fs::path backup = cut_ / "keyreel.db.format-1.backup";
    const bool backed_up = fs::exists(backup);
    if (backed_up) {
      const auto old = Must(InspectSqliteDatabase(backup, SqliteMigrations().first(1)));
      EXPECT_THAT(Must(old->FindDamage()), IsEmpty());
      EXPECT_EQ(Number(*old, "SELECT count(*) FROM versions"), 2);
    }
    const bool migrated = Store::Inspect({cut_}).ok();
    EXPECT_TRUE(migrated || !status.ok());
    EXPECT_TRUE(backed_up || !migrated);
    AfterEachRestart([](OpenLibrary& /*after*/) {});
  });
}

INSTANTIATE_TEST_SUITE_P(, Faults, testing::Values(Fault::kError, Fault::kFull, Fault::kPowerCut), [](const auto& it) {
  return it.param == Fault::kError ? "Error" : it.param == Fault::kFull ? "Full" : "PowerCut";
});

TEST(Migrations, FindWhatOldVersionsPin) {
  const TestDirectory directory;
  {
    OpenLibrary open(directory / "new");
    Must(open.Upload(Ramp(0, 1), "t/a"));
    Must(open.Upload(Ramp(1, 2), "t/b"));
    Must(open.Upload(Composed("composite { segments { clip $a } }"), "t/combo"));
    Must(open.Upload(Composed("composite { segments { clip $b } }"), "t/combo"));
  }
  Downgrade(directory / "new", directory / "old");
  const std::string sql = "SELECT sum(used_asset * 10000 + asset * 100 + version) FROM pins";
  // All three pin the skeleton, 2. Version 1 of the composite, 4, pins 1, and its version 2 pins 3.
  for (const char* name : {"new", "old"}) {
    EXPECT_EQ(Number(OpenLibrary(directory / name).store->database(), sql), 20101 + 20301 + 20401 + 10401 + 30402)
        << name;
  }
}

}  // namespace
}  // namespace keyreel
