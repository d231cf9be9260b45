// Archives of projects, and backups of stores.
#include <atomic>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/platform/file.h"
#include "server/library/archive_file.h"
#include "server/library/backup.h"
#include "tests/server/test_server.h"
#include "tests/support/composing.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Archives : public testing::Test {
 protected:
  Archives() {
    Bundle dressed = WaveBundle(1);
    dressed.mesh = TriangleMesh();
    const std::vector<SourceFile> files = {{"wave.bvh", "the source"}};
    Must(from_.Upload(dressed, "t/wave",
                      {.provenance = Parsed<v1::Provenance>("author: 'mika' message: 'First' source_path: 'wave.bvh'"),
                       .sources = Sources(files)}));
    Must(from_.Upload(WaveBundle(2), "t/wave"));
    Must(from_.Upload(Ramp(0, 1), "t/a"));
    Must(from_.Upload(Composed("composite { segments { clip $a } segments { clip $wave } }"), "t/combo"));
    Must(from_.Delete("t/a"));
    Must(from_.Upload(Ramp(3, 4), "t/a"));
    Must(from_.UpdateProject(Parsed<v1::Project>("name: 't' settings { platforms { name: 'toaster' } }")));
    Must(from_.SetLabel("t/wave@2", "approved"));
    Must(from_.SetLabel("t/wave@1", "approved"));
    Must(from_.AddComment("t/wave@1", "Higher", {.time = 0.5, .joint = "Arm"}));
    Must(from_.UpdateNotes("t/wave", Parsed<v1::NotesChange>("add_tags: 'greeting' description: 'Hello'")));
    Must(from_.ArchiveProject("t", file_));
  }

  void TearDown() override { EXPECT_THAT(CheckStore(*Must(Store::Inspect(target_.place()))).faults, IsEmpty()); }

  static std::string History(const Client& client, const std::string& name) {
    std::string text;
    for (const v1::VersionInfo& info : Must(client.ListVersions(name)).items) {
      absl::StrAppend(&text, info.digest(), info.create_time().DebugString(), info.provenance().DebugString());
    }
    return text;
  }

  // With a checksum that holds. A record that `change` clears is left out.
  fs::path Changed(const std::function<void(v1::ArchiveRecord&)>& change) const {
    MemoryBytes changed;
    ArchiveWriter writer(changed);
    Must(writer.Start());
    Must(ReadArchive(*Must(InputFile::Open(file_)), [&](v1::ArchiveRecord& record) {
      change(record);
      return record.ByteSizeLong() == 0 ? absl::OkStatus() : writer.Add(record);
    }));
    Must(writer.Finish());
    return directory_.Write("changed.kra", changed.bytes());
  }

  int64_t RowsInTarget() {
    return target_.Count("SELECT count(*) FROM (SELECT 1 FROM projects UNION SELECT 1 FROM blobs) t");
  }

  TestDirectory directory_;
  fs::path file_ = directory_ / "t.kra";
  TestServer source_;
  TestServer target_;
  Client from_ = source_.client();
  Client to_ = target_.client();
};

TEST_F(Archives, CarryEverythingUnderNewIdsAndAnotherName) {
  Must(to_.Upload(Ramp(8, 9), "other/clip"));
  const v1::UnarchiveProjectResponse result = Must(to_.UnarchiveProject(file_, {.project = "knight"}));
  ASSERT_EQ(result.assets_size(), 6);
  EXPECT_EQ(result.assets(0).ShortDebugString(), R"(old_id: "keyreel://1" new_id: "keyreel://3" name: "knight/wave")");
  for (const std::string name : {"/wave", "/a", "/combo", "/skeletons/wave", "/meshes/wave"}) {
    EXPECT_EQ(History(to_, "knight" + name), History(from_, "t" + name));
  }
  EXPECT_EQ(Difference(Must(to_.Get("knight/wave@approved")).bundle, Must(from_.Get("t/wave@1")).bundle), "");
  EXPECT_EQ(Must(to_.GetSources("knight/wave@1")).at(0).bytes, "the source");
  std::vector<std::string> pins;
  for (const v1::Pin& link : Must(to_.ListUses("knight/combo"))) pins.push_back(link.pinned());
  EXPECT_THAT(pins, ElementsAre("keyreel://4@1", "keyreel://6@1", "keyreel://3@2"));
  EXPECT_ERROR(to_.Purge({"knight/a"}), kFailedPrecondition, "knight/combo@1");
  EXPECT_EQ(Must(to_.GetProject("knight")).settings().platforms(0).name(), "toaster");
  EXPECT_EQ(Must(to_.ListLabelMoves("knight/wave")).items.at(0).previous_version(), 2);
  EXPECT_EQ(Must(to_.ListComments("knight/wave@1")).items.at(0).joint(), "Arm");
  EXPECT_EQ(Must(to_.Search(Parsed<v1::SearchQuery>("text: 'greet hello' label: 'approved'"))).items.size(), 1);
  Bundle dressed = WaveBundle(7);
  dressed.mesh = TriangleMesh();
  EXPECT_EQ(Must(to_.Upload(dressed, "knight/new")).info().mesh(), "keyreel://5@1");
  EXPECT_ERROR(to_.UnarchiveProject(file_, {.project = "knight"}), kAlreadyExists, "another asset is named");
}

TEST_F(Archives, KeepIdsUnlessOneWasEverUsed) {
  Must(from_.Upload(Ramp(0, 1), "later/clip"));
  Must(from_.ArchiveProject("later", directory_ / "later.kra"));
  Must(to_.UnarchiveProject(directory_ / "later.kra", {.keep_ids = true}));
  Must(to_.UnarchiveProject(file_, {.keep_ids = true}));
  EXPECT_EQ(Must(to_.Describe("keyreel://1@2")).digest(), Must(from_.Describe("keyreel://1@2")).digest());
  EXPECT_EQ(Must(to_.Upload(Ramp(0, 1), "t/new")).info().id(), "keyreel://9@1");
  Must(to_.Delete("t"));
  Must(to_.Purge({"t"}));
  EXPECT_ERROR(to_.UnarchiveProject(file_, {.keep_ids = true}), kAlreadyExists, "keyreel://1 has been used");
}

TEST_F(Archives, FindPinsIntoAnotherProjectByContent) {
  Must(from_.Upload(Composed("composite { segments { clip $wave } }"), "scene/intro"));
  const fs::path scene = directory_ / "scene.kra";
  Must(from_.ArchiveProject("scene", scene));
  EXPECT_ERROR(to_.UnarchiveProject(scene), kFailedPrecondition, "t/skeletons/wave@1");
  EXPECT_EQ(RowsInTarget(), 0);
  Must(to_.UnarchiveProject(file_, {.project = "knight"}));
  Must(to_.UnarchiveProject(scene));
  EXPECT_EQ(Must(to_.Get("scene/intro")).bundle.dependencies.begin()->second->name, "knight/wave");
}

TEST_F(Archives, HoldNothingThatWasPurged) {
  const uint64_t before = fs::file_size(file_);
  Must(from_.Upload(NoisyBundle(10000, 1), "t/gone"));
  Must(from_.Delete("t/gone"));
  Must(from_.Purge({"t/gone"}));
  EXPECT_LT(Must(from_.ArchiveProject("t", file_)), before + 10);
}

TEST_F(Archives, ShowOneMomentAndHoldUpNoWriter) {
  Must(from_.Upload(NoisyBundle(200000, 1), "t/large"));
  const auto change = [&](const Progress& progress) {
    if (progress.done > uint64_t{1} << 20) return;
    Must(from_.Delete("t/large"));
    Must(from_.Purge({"t/large"}));
    Must(from_.CollectGarbage());
  };
  Must(from_.ArchiveProject("t", file_, {.progress = change}));
  Must(to_.UnarchiveProject(file_));
  EXPECT_EQ(Difference(Must(to_.Get("t/large", {.mesh = false})).bundle, NoisyBundle(200000, 1)), "");
}

TEST_F(Archives, ThatAreCutDamagedOrNewerChangeNothing) {
  const std::string whole = Must(ReadWholeFile(file_));
  for (size_t at = 12; at < whole.size(); at += 97) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    for (const std::string& bytes : {damaged, whole.substr(0, at)}) {
      EXPECT_ERROR(to_.UnarchiveProject(directory_.Write("bad.kra", bytes)), kInvalidArgument,
                   "bad.kra: the archive is cut");
    }
  }
  EXPECT_ERROR(to_.UnarchiveProject(directory_.Write("bad.kra", "")), kInvalidArgument, "no archive");
  EXPECT_ERROR(to_.UnarchiveProject(directory_.Write("bad.kra", std::string(whole).replace(8, 1, "\2"))),
               kUnimplemented, "format version 2");
  EXPECT_EQ(RowsInTarget(), 0);
}

TEST_F(Archives, AreValidatedLikeUploads) {
  using Kind = v1::ArchiveRecord;
  // Each is merged into the records of its kind.
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"asset { name: 't/../x' }", ".."},
      {"asset { type: ASSET_TYPE_MONTAGE }", "parts that its type needs"},
      {"asset { versions: 3 }", "lacks a version"},
      {"asset { id: 9000000000000000000 }", "no ID of its own"},
      {R"(blob { data: '\1\1junk' })", "blob"},
      {"version { info { digest: '00' } }", "digest"},
      {"version { info { duration: 99 } }", "length is not as stated"},
      {"version { info { skeleton: 'keyreel://1@1' } }", "as a skeleton"},
      {"version { info { mesh: 'keyreel://77@1' } }", "does not describe"},
      {"version { manifest { sources { name: '../x' } } }", "not inside its folder"},
      {"version { manifest { dependencies {} } }", "parts that its type needs"},
      {"label { name: '12' }", "cannot be a label"},
      {"label { version: 9 }", "label"},
      {"comment { time: -1 }", "has no time"},
      {"notes { notes { tags: 'a,b' } }", "tag"}};
  for (const auto& [text, error] : faults) {
    const auto fault = Parsed<Kind>(text);
    const fs::path path = Changed([&](Kind& record) {
      if (record.kind_case() == fault.kind_case()) record.MergeFrom(fault);
    });
    EXPECT_ERROR(to_.UnarchiveProject(path), kInvalidArgument, error) << text;
  }
  const fs::path hollow = Changed([](Kind& record) { record.clear_blob(); });
  EXPECT_ERROR(to_.UnarchiveProject(hollow), kInvalidArgument, "lacks one of its blobs");
  const fs::path swapped = Changed([](Kind& record) {
    if (!record.version().manifest().has_composition()) return;
    v1::Composition& combo =
        *record.mutable_version()->mutable_manifest()->mutable_composition()->mutable_composition();
    combo.mutable_composite()->mutable_segments(0)->mutable_clip()->set_id("keyreel://1@1");
  });
  EXPECT_ERROR(to_.UnarchiveProject(swapped), kInvalidArgument, "by another digest");
  EXPECT_EQ(RowsInTarget(), 0);
}

class Backups : public Archives {
 protected:
  void SetUp() override {
    if (OnCluster()) GTEST_SKIP() << "PostgreSQL has its own backups.";
  }
};

// Spoils the track of t/a@1, which t/combo plays.
void Spoil(Store& store) {
  const std::string digest = Ramp(0, 1).clip->tracks.begin()->second->digest();
  Must(store.database().Run(Database::Access::kWrite, [&](Transaction& transaction) {
    return transaction.Run("UPDATE blobs SET data = x'00', pack = NULL WHERE digest = ?1", {Bytes{digest}});
  }));
}

TEST_F(Backups, AreTakenBesideUploadsAndRestoredUnderANewIdentity) {
  std::atomic<unsigned> acknowledged = 0;
  const std::jthread uploader([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++acknowledged) EXPECT_OK(from_.Upload(NoisyBundle(50, acknowledged), "t/busy"));
  });
  while (acknowledged < 3) std::this_thread::yield();
  const fs::path backup = directory_ / "nightly";
  const uint64_t versions = Must(BackUpStore(source_.place(), backup)).versions;
  EXPECT_GE(versions, 7 + 3);
  EXPECT_EQ(fs::status(backup).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_ERROR(BackUpStore(source_.place(), backup), kAlreadyExists, "replaces nothing");
  EXPECT_EQ(Must(RestoreStore(backup, {directory_ / "data"})).versions, versions);
  EXPECT_ERROR(RestoreStore(backup, {directory_ / "data"}), kAlreadyExists, "never replaces");
  EXPECT_ERROR(RestoreStore(backup, source_.place()), kFailedPrecondition, "another keyreel-server");
  EXPECT_NE(Must(Store::Open({directory_ / "data"}))->identity(), Must(from_.Describe("t/wave")).store());
}

TEST_F(Backups, RefuseDamageWhichCheckTracesToEachVersion) {
  const fs::path data = directory_ / "data";
  Must(BackUpStore(source_.place(), directory_ / "good"));
  Must(RestoreStore(directory_ / "good", {data}));
  {
    const auto store = Must(Store::Open({data}));
    Spoil(*store);
    EXPECT_THAT(CheckStore(*store).faults,
                testing::IsSupersetOf({HasSubstr("t/a@1 (keyreel://4@1, in the trash): it needs the damaged blob"),
                                       HasSubstr("t/combo@1 (keyreel://5@1): it needs the damaged blob")}));
  }
  EXPECT_ERROR(BackUpStore({data}, directory_ / "bad"), kDataLoss, "does not match its hash");
  EXPECT_FALSE(fs::exists(directory_ / "bad"));
  const std::string good = Must(ReadWholeFile(directory_ / "good"));
  for (const fs::path& bad : {data / "keyreel.db", directory_.Write("cut", good.substr(0, good.size() / 2))}) {
    EXPECT_ERROR(RestoreStore(bad, {directory_ / "again"}), kDataLoss, "damaged");
    EXPECT_FALSE(fs::exists(directory_ / "again/keyreel.db"));
  }
  EXPECT_ERROR(RestoreStore(file_, {directory_ / "again"}), kInvalidArgument, "keyreel unarchive");
  EXPECT_THAT(Must(BackUpStore({data}, directory_ / "bad", Damage::kAllow)).faults, testing::Not(IsEmpty()));
  EXPECT_THAT(Must(RestoreStore(directory_ / "bad", {directory_ / "again"}, Damage::kAllow)).faults,
              testing::Not(IsEmpty()));
}

TEST_F(Archives, AreNotNeededForADamagedBlobThatIsUploadedAgain) {
  source_.Stop();
  Spoil(*Must(Store::Open(source_.place())));
  source_.Start();
  EXPECT_ERROR(from_.Get("t/combo"), kDataLoss, "run keyreel-server check");
  EXPECT_THAT(Must(from_.Upload(Ramp(0, 1), "t/again")).warnings(), ElementsAre(HasSubstr("mended 1 damaged blob")));
  EXPECT_OK(from_.Get("t/combo"));
  EXPECT_THAT(CheckStore(*Must(Store::Inspect(source_.place()))).faults, IsEmpty());
}

}  // namespace
}  // namespace keyreel
