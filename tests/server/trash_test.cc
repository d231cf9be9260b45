// The trash, and the collection of garbage.
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "server/library/check.h"
#include "server/library/garbage.h"
#include "tests/server/scripted_streams.h"
#include "tests/server/studio.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Trash : public Studio {
 protected:
  void TearDown() override { EXPECT_THAT(CheckStore(*Must(Store::Inspect(server_.place()))).faults, IsEmpty()); }

  v1::Receipt Put(const Bundle& bundle, const std::string& name) { return Must(root_.Upload(bundle, name)); }

  void Erase(const std::string& name) {
    Must(root_.Delete(name));
    Must(root_.Purge({name}));
  }

  static std::vector<std::string> Names(const Client& client, const std::string& folder = "") {
    std::vector<std::string> names;
    for (const v1::TrashedAsset& asset : Must(client.ListTrash(folder))) names.push_back(asset.info().name());
    return names;
  }

  static Bundle Playing(const std::string& id) {
    return Composed("composite { segments { clip { id: '" + id + "' } } }");
  }

  static Bundle Dressed(float degrees) {
    Bundle bundle = WaveBundle(degrees);
    bundle.mesh = TriangleMesh();
    return bundle;
  }
};

TEST_F(Trash, FreesTheNameAndGivesTheHistoryBack) {
  Put(Ramp(5, 6), "hero/walk");
  Must(root_.Get("keyreel://1"));
  EXPECT_EQ(Must(root_.Delete("hero/walk")).count(), 1);
  EXPECT_ERROR(root_.Get("keyreel://1"), kNotFound, "(hero/walk) is in the trash. Bring it back with keyreel restore");
  EXPECT_ERROR(root_.Get("hero/walk"), kNotFound, "is in the trash");
  EXPECT_ERROR(root_.Upload(Ramp(0, 2), "keyreel://1"), kNotFound, "is in the trash");
  EXPECT_EQ(Must(root_.ListAssets("hero")).items.size(), 1);
  EXPECT_EQ(Must(root_.ListTrash("")).at(0).deleted_by(), "root");
  EXPECT_EQ(Put(Ramp(7, 8), "hero/Walk").info().id(), "keyreel://3@1");
  EXPECT_ERROR(root_.Restore("keyreel://1"), kAlreadyExists, "--name");
  EXPECT_ERROR(root_.Restore("keyreel://1", "prop/walk"), kInvalidArgument, "another project");
  EXPECT_EQ(Must(root_.Restore("keyreel://1", "hero/stroll")).assets(0).id(), "keyreel://1@2");
  EXPECT_EQ(Difference(Must(root_.Get("hero/stroll@1")).bundle, Ramp(0, 1)), "");
  EXPECT_ERROR(root_.Restore("keyreel://1"), kNotFound, "not in the trash");
  EXPECT_ERROR(root_.Delete("hero/stroll@1"), kInvalidArgument, "Leave out the @ part");
}

TEST_F(Trash, TakesFoldersAndRestoresTheLastOfOneName) {
  for (int index = 0; index < 55; ++index) Put(Ramp(0, 2), "hero/moves/" + std::to_string(index));
  Put(Ramp(0, 2), "hero/moves-2");
  EXPECT_EQ(Must(root_.Delete("hero/moves")).count(), 55);
  const std::string last = Put(Ramp(3, 4), "hero/moves/7").info().id();
  Must(root_.Delete("hero/moves/7"));
  Must(root_.Delete("hero/moves-2"));
  EXPECT_EQ(Names(root_, "hero/moves").size(), 56);
  Must(root_.Rename("hero", "Knight"));
  EXPECT_EQ(Must(root_.Restore("knight/moves")).count(), 55);
  EXPECT_EQ(Must(root_.Describe("knight/moves/7")).id(), last);
  EXPECT_THAT(Names(root_), ElementsAre("Knight/moves-2", "Knight/moves/7"));
}

TEST_F(Trash, KeepsToRolesAndDeveloperFolders) {
  Put(Ramp(0, 2), "hero/developers/root/try");
  const Client writer = Member("mika", v1::ROLE_WRITER);
  EXPECT_ERROR(writer.Delete("hero"), kPermissionDenied, "developer folders");
  EXPECT_THAT(Names(root_), IsEmpty());
  Must(root_.Delete("hero"));
  EXPECT_ERROR(writer.Restore("hero/developers/root/try", "hero/mine"), kPermissionDenied, "developer folders");
  EXPECT_ERROR(writer.Purge({"hero/walk"}), kPermissionDenied, "admin role");
  EXPECT_THAT(Names(writer, "hero"), ElementsAre("hero/skeletons/walk", "hero/walk"));
  EXPECT_THAT(Names(writer, "hero/developers"), ElementsAre("hero/developers/root/try"));
  EXPECT_EQ(Must(writer.Restore("hero")).count(), 2);
  Put(Ramp(0, 1), "prop/door");
  const Client outsider = Member("noor", v1::ROLE_ADMIN, "prop");
  EXPECT_THAT(Names(outsider), IsEmpty());
  EXPECT_ERROR(outsider.Get("keyreel://1"), kPermissionDenied, "reader role");
}

TEST_F(Trash, WhatPinsAnAssetStillPlaysAndCanBeEdited) {
  Put(Playing("hero/walk"), "prop/combo");
  Must(root_.Delete("hero"));
  const Bundle combo = Must(root_.Get("prop/combo")).bundle;
  EXPECT_EQ(combo.dependencies.size(), 1);
  const v1::Receipt again = Put(combo, "prop/combo");
  EXPECT_EQ(again.outcome(), v1::OUTCOME_UNCHANGED);
  EXPECT_THAT(again.warnings(), testing::Contains(HasSubstr("it uses hero/walk, which is in the trash")));
  EXPECT_ERROR(root_.Upload(Playing("keyreel://1"), "prop/other"), kNotFound, "is in the trash");
}

TEST_F(Trash, APinIntoItGoesByIdAndDoesNotMoveToWhatTookTheName) {
  Put(Playing("hero/walk"), "prop/combo");
  const auto name = [&] { return Must(root_.Get("prop/combo")).bundle.dependencies.begin()->second->name; };
  EXPECT_EQ(name(), "hero/walk");
  Must(root_.Delete("hero/walk"));
  Put(Ramp(7, 8), "hero/walk");
  EXPECT_EQ(name(), "");
  Bundle combo = Must(root_.Get("prop/combo")).bundle;
  EXPECT_THAT(Must(root_.MovePins(combo)), IsEmpty());
  EXPECT_EQ(combo.dependencies.begin()->second->id, "keyreel://1@1");
  Must(root_.Restore("keyreel://1", "hero/old"));
  EXPECT_EQ(name(), "hero/old");
}

TEST_F(Trash, UploadsNeitherReuseNorChangeACharacterInItUnsaid) {
  const v1::Receipt first = Put(Dressed(1), "elf/wave");
  Must(root_.Delete("elf/skeletons"));
  Must(root_.Delete("elf/meshes"));
  const v1::Receipt next = Put(Dressed(2), "elf/wave");
  EXPECT_EQ(next.info().skeleton(), first.info().skeleton());
  EXPECT_THAT(next.warnings(), ElementsAre(HasSubstr("is in the trash"), HasSubstr("is in the trash")));
  Bundle changed = Dressed(2);
  v1::Mesh mesh = changed.mesh->data();
  mesh.mutable_images(0)->mutable_data()->push_back('x');
  changed.mesh = Must(Mesh::Create(mesh));
  EXPECT_THAT(Put(changed, "elf/wave").info().mesh(), testing::EndsWith("@1"));
  const v1::Receipt other = Put(Dressed(3), "elf/other");
  EXPECT_TRUE(other.new_skeleton());
  EXPECT_NE(other.info().mesh(), first.info().mesh());
  EXPECT_THAT(other.warnings(), IsEmpty());
}

TEST_F(Trash, PurgingRefusesWhatAnyVersionOfAnotherPins) {
  Put(Ramp(2, 3), "hero/run");
  Put(Playing("hero/walk"), "prop/combo");
  Put(Playing("hero/run"), "prop/combo");
  EXPECT_ERROR(root_.Purge({"hero/walk"}), kNotFound, "not in the trash");
  Must(root_.Delete("hero/walk"));
  EXPECT_ERROR(root_.Purge({"hero/walk"}), kFailedPrecondition, "prop/combo@1 (keyreel://4@1) pins it");
  EXPECT_ERROR(Member("mika", v1::ROLE_ADMIN).Purge({"hero/walk"}), kFailedPrecondition, "that you may not read");
  Must(root_.Delete("prop/combo"));
  EXPECT_ERROR(root_.Purge({"hero/walk"}), kFailedPrecondition, "Purge both");
  EXPECT_EQ(Must(root_.Purge({"hero/walk", "keyreel://4"})).purged().count(), 2);
  EXPECT_ERROR(root_.Get("keyreel://4"), kNotFound, "was purged");
  EXPECT_EQ(Put(Ramp(0, 1), "hero/walk").info().id(), "keyreel://5@1");
}

TEST_F(Trash, ASkeletonAndMeshThatPinEachOtherArePurgedTogether) {
  Put(Dressed(1), "elf/wave");
  Put(WaveBundle(2), "elf/spare");
  Must(root_.Delete("elf"));
  Must(root_.Restore("elf/spare"));
  const v1::PurgeResponse some = Must(root_.Purge({"elf"}, {.skip_pinned = true}));
  EXPECT_EQ(some.purged().count(), 1);
  EXPECT_EQ(some.skipped(), 2);
  Erase("elf/spare");
  EXPECT_ERROR(root_.Purge({"elf/meshes"}), kFailedPrecondition, "elf/skeletons/wave@1");
  EXPECT_EQ(Must(root_.Purge({"elf/meshes", "elf/skeletons"})).purged().count(), 2);
}

TEST_F(Trash, HidesFromSearchAndAPurgeTakesReviewsAlong) {
  Must(root_.SetLabel("hero/walk", "approved"));
  Must(root_.AddComment("hero/walk", "Good"));
  Must(root_.AcquireLock("hero/walk@1"));
  EXPECT_ERROR(Member("mika", v1::ROLE_WRITER).Delete("hero/walk"), kAborted, "locked by root");
  const auto query = Parsed<v1::SearchQuery>("label: 'approved'");
  Must(root_.Delete("hero/walk"));
  EXPECT_THAT(Must(root_.Search(query)).items, IsEmpty());
  EXPECT_THAT(Must(root_.ListLocks("")).items, IsEmpty());
  Must(root_.Restore("hero/walk"));
  EXPECT_EQ(Must(root_.Search(query)).items.size(), 1);
  Erase("hero/walk");
  EXPECT_EQ(server_.Count("SELECT count(*) FROM (SELECT 1 FROM comments UNION SELECT 1 FROM label_moves) t"), 0);
}

using Garbage = Trash;

TEST_F(Garbage, IsWhatAPurgeOrAMoveLeftAndNothingElse) {
  Put(NoisyBundle(100, 1), "hero/gone");
  Put(NoisyBundle(100, 2), "hero/moved");
  Put(NoisyBundle(100, 3), "hero/trashed");
  const std::string preview = Must(root_.RegisterPreview(NoisyBundle(100, 4))).id();
  EXPECT_EQ(Must(root_.CollectGarbage()).blobs(), 0);
  Erase("hero/gone");
  Must(root_.Rename("hero/moved", "prop/moved"));
  Must(root_.Delete("hero/trashed"));
  const int64_t before = server_.Count("SELECT CAST(sum(size) AS BIGINT) FROM blobs");
  const v1::CollectGarbageResponse freed = Must(root_.CollectGarbage());
  EXPECT_EQ(freed.blobs(), 4);
  EXPECT_EQ(freed.bytes(), before - server_.Count("SELECT CAST(sum(size) AS BIGINT) FROM blobs"));
  EXPECT_OK(root_.Get(preview));
}

TEST_F(Garbage, SparesWhatIsUsedAgainAtAnyPointOfACollection) {
  for (unsigned point = 0, heard = 1; point < heard; ++point) {
    const std::string n = std::to_string(point);
    const Bundle again = NoisyBundle(10, point);
    Put(again, "hero/gone");
    Erase("hero/gone");
    Put(NoisyBundle(11, point), "hero/back" + n);
    Must(root_.Rename("hero/back" + n, "prop/"));
    const std::vector<SourceFile> files = {{"a.bvh", n}};
    Must(root_.Upload(again, "elf/gone", {.sources = Sources(files)}));
    Erase("elf/gone");
    Put(again, "elf/source" + n);
    heard = 0;
    Listener listener([&] {
      if (heard++ != point) return;
      Put(again, "hero/again" + n);
      Must(root_.Rename("prop/back" + n, "hero/"));
      Must(root_.Upload(again, "elf/source" + n, {.sources = Sources(files)}));
    });
    EXPECT_OK(CollectGarbage(server_.library(), Caller::Operator(), {}, listener));
    EXPECT_EQ(Must(root_.GetSources("elf/source" + n)).at(0).bytes, n);
  }
}

TEST_F(Garbage, MakesAnUploadThatCountedOnItSendOnlyThatAgain) {
  Put(WaveBundle(1), "hero/gone");
  Erase("hero/gone");
  ScriptedUpload upload(WaveBundle(2), "hero/new");
  const auto collect = [&](size_t /*sent*/) { return root_.CollectGarbage().ok(); };
  EXPECT_ERROR(upload.Run(server_.library(), collect), kUnavailable, "Try again");
  EXPECT_OK(upload.Run(server_.library()));
  EXPECT_EQ(upload.wanted(), 1);
}

TEST_F(Garbage, ALaterCollectionTakesOver) {
  Put(WaveBundle(1), "hero/gone");
  Erase("hero/gone");
  int heard = 0;
  Listener listener([&] {
    if (++heard == 3) Must(root_.CollectGarbage());
  });
  EXPECT_ERROR(CollectGarbage(server_.library(), Caller::Operator(), {}, listener), kAborted, "taken over");
}

TEST_F(Garbage, IsCollectedBesideUploadsOfTheSameContent) {
  std::atomic<int> running = 3;
  const auto churn = [&](unsigned thread) {
    const Client client = With(root_token_, absl::Seconds(30));
    const std::string name = "hero/churn" + std::to_string(thread);
    for (unsigned round = 0; round < 25; ++round) {
      const Bundle bundle = NoisyBundle(20, round % 3);
      EXPECT_OK(client.Upload(bundle, name));
      const absl::StatusOr<Asset> asset = client.Get(name);
      EXPECT_EQ(asset.ok() ? Difference(asset->bundle, bundle) : asset.status().ToString(), "");
      EXPECT_OK(client.Delete(name));
      EXPECT_OK(client.Purge({name}));
    }
    --running;
  };
  const std::jthread a(churn, 1), b(churn, 2), c(churn, 3);
  while (running > 0) EXPECT_OK(root_.CollectGarbage());
}

}  // namespace
}  // namespace keyreel
