// Blobs in a real S3 server.
#include "server/store/packs.h"

#include "core/model/manifest.h"
#include "server/library/check.h"
#include "server/store/blob_bytes.h"
#include "tests/bench/swaying_clips.h"
#include "tests/server/studio.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int kJoints = 40;

class Packing : public OpenStudio {
 protected:
  Bucket& bucket() { return server_.library().store().packs()->bucket(); }

  std::vector<std::string> Objects(int page_size = 1000) {
    std::vector<std::string> names;
    const auto take = [&](const std::vector<std::string>& page) {
      for (const std::string& name : page) names.push_back("packs/" + name);
      return absl::OkStatus();
    };
    Must(bucket().List("packs/", take, page_size));
    return names;
  }

  void Restart() {
    server_.Stop();
    server_.Start();
  }

  // From a server that has nothing in memory.
  uint64_t RequestsToGet(const std::string& id, const Bundle& expected) {
    Restart();
    const uint64_t before = bucket().requests();
    EXPECT_EQ(Difference(Must(mika_.Get(id)).bundle, expected), "");
    return bucket().requests() - before;
  }

  void Purge(const std::string& name) {
    Must(mika_.Delete(name));
    Must(mika_.Purge({name}));
  }

  void CollectAfter(absl::Duration time) {
    server_.Advance(time);
    Must(mika_.CollectGarbage());
  }

  std::vector<std::string> Faults() { return CheckStore(*Must(Store::Inspect(server_.place()))).faults; }

  const absl::Duration kept_ = LibraryOptions().keep_packs;
  const Bundle walk_ = Sway(kJoints, 100, 1);
};

TEST_F(Packing, StoresAndFetchesAClipInOneRequest) {
  const uint64_t before = bucket().requests();
  Must(mika_.Upload(walk_, "hero/walk"));
  EXPECT_EQ(bucket().requests() - before, 1);
  EXPECT_EQ(server_.Count("SELECT count(*) FROM blobs WHERE length(data) > 0"), 0);
  EXPECT_EQ(RequestsToGet("hero/walk", walk_), 1);
}

TEST_F(Packing, KeepsRequestsFewHoweverManyJointsAreEditedOneByOne) {
  Bundle clip = walk_;
  Must(mika_.Upload(clip, "hero/walk"));
  const Bundle other = Sway(kJoints, 100, 2);
  for (const auto& [target, track] : other.clip->tracks) {
    clip.clip->tracks[target] = track;
    Must(mika_.Upload(clip, "hero/walk"));
  }
  EXPECT_LE(RequestsToGet("hero/walk", clip), 6);
  EXPECT_LE(RequestsToGet("hero/walk@1", walk_), 12);
}

TEST_F(Packing, SplitsALongTake) {
  const Bundle take = NoisyBundle(400000, 1);
  Must(mika_.Upload(take, "hero/take"));
  EXPECT_THAT(Objects(), SizeIs(testing::Gt(1)));
  EXPECT_EQ(RequestsToGet("hero/take", take), Objects().size());
}

TEST_F(Packing, FindsAChangedOrMissingObjectAndIsMendedByAnUpload) {
  for (const bool missing : {false, true}) {
    Must(mika_.Upload(walk_, "hero/walk"));
    for (const std::string& object : Objects()) {
      std::string bytes = Must(bucket().Get(object));
      bytes[bytes.size() / 2] ^= 1;
      Must(missing ? bucket().Remove(object) : bucket().Put(object, bytes));
    }
    Restart();
    const char* fault = missing ? "which the bucket lacks" : "does not match its hash";
    EXPECT_ERROR(mika_.Get("hero/walk"), kDataLoss, fault);
    EXPECT_THAT(Faults(), testing::IsSupersetOf({HasSubstr(fault), HasSubstr("hero/walk@1")}));
    EXPECT_THAT(Must(mika_.Upload(walk_, "hero/walk")).warnings(), testing::Contains(HasSubstr("mended")));
    EXPECT_THAT(Faults(), IsEmpty());
  }
}

TEST_F(Packing, TakesAnEmptiedBucketForAnOutageAndNotForDamage) {
  Must(mika_.Upload(walk_, "hero/walk"));
  const auto inspected = Must(Store::Inspect(server_.place()));
  for (const std::string& object : {Objects().at(0), std::string("keyreel-store")}) Must(bucket().Remove(object));
  EXPECT_ERROR(server_.client().Get("hero/walk"), kUnavailable, "cannot use its bucket");
  EXPECT_ERROR(CheckStore(*inspected).outage, kUnavailable, "cannot use its bucket");
}

TEST_F(Packing, RemovesAnUnusedPackOnlyOnceBackupsNoLongerNeedIt) {
  Must(mika_.Upload(walk_, "hero/walk"));
  const std::vector<std::string> used = Objects();
  Must(mika_.Upload(Sway(kJoints, 100, 2), "hero/old"));
  server_.Advance(2 * kept_);
  Purge("hero/old");
  CollectAfter({});
  CollectAfter(kept_ - absl::Hours(1));
  EXPECT_THAT(Objects(), SizeIs(2));
  CollectAfter(absl::Hours(2));
  EXPECT_EQ(Objects(), used);
  EXPECT_THAT(Faults(), IsEmpty());
}

TEST_F(Packing, KeepsAPackThatAnotherProjectShares) {
  Must(mika_.Upload(walk_, "hero/walk"));
  Must(mika_.Rename("hero/walk", "villain/walk"));
  CollectAfter({});
  CollectAfter(2 * kept_);
  EXPECT_EQ(RequestsToGet("villain/walk", walk_), 1);
}

TEST_F(Packing, ShrinksAPackThatIsMostlyUnused) {
  Must(mika_.Upload(walk_, "hero/walk"));
  Bundle arm = walk_;
  arm.clip->tracks.erase(std::next(arm.clip->tracks.begin()), arm.clip->tracks.end());
  Must(mika_.Upload(arm, "hero/arm"));
  const size_t whole = Must(bucket().Get(Objects().at(0))).size();
  Purge("hero/walk");
  CollectAfter({});
  CollectAfter(2 * kept_);
  ASSERT_THAT(Objects(), SizeIs(1));
  EXPECT_LT(Must(bucket().Get(Objects()[0])).size(), whole / 10);
  EXPECT_EQ(RequestsToGet("hero/arm", arm), 1);
}

TEST_F(Packing, SparesWhatAnotherServerIsUploadingAndRefusesAnUploadThatOutlivedItsPack) {
  const auto elsewhere = Must(Store::Open(server_.place()));
  const Parcel parcel = Split(walk_);
  for (const bool late : {false, true}) {
    Spool spool(*elsewhere);
    for (const auto& [digest, payload] : parcel.payloads) Must(spool.Add(payload));
    Must(spool.Stage(std::nullopt, parcel.manifest, server_.library().now()));
    CollectAfter(late ? 2 * kept_ : absl::Hours(1));
    const absl::Status stored = elsewhere->database().Run(Database::Access::kRehearse, [&](Transaction& transaction) {
      return spool.Store(transaction, 1, parcel.manifest);
    });
    EXPECT_EQ(stored.code(), late ? absl::StatusCode::kUnavailable : absl::StatusCode::kOk) << stored;
    EXPECT_THAT(Objects(), SizeIs(late ? 0 : 1));
  }
}

TEST_F(Packing, RemovesStraysOnlyLongAfterFindingThemAndNothingOfAnyoneElses) {
  for (char digit = '0'; digit < '5'; ++digit) Must(bucket().Put("packs/" + std::string(32, digit), "stray"));
  Must(bucket().Put("packs/notes & more é+.txt", "mine"));
  EXPECT_THAT(Objects(2), SizeIs(6));
  CollectAfter(2 * kept_);
  EXPECT_THAT(Objects(), SizeIs(6));
  CollectAfter(2 * kept_);
  EXPECT_THAT(Objects(), testing::ElementsAre("packs/notes & more é+.txt"));
}

TEST_F(Packing, RefusesAnotherStoresPrefixAWrongOneAndNone) {
  Must(mika_.Upload(walk_, "hero/walk"));
  StorePlace place = NewPlace({});
  const BucketOptions unused = std::exchange(place.bucket, server_.place().bucket);
  EXPECT_ERROR(Store::Open(place), kFailedPrecondition, "blobs of another store");
  place = server_.place();
  place.bucket = unused;
  EXPECT_ERROR(Store::Open(place), kFailedPrecondition, "this store's blobs are not there");
  place.bucket = {};
  EXPECT_ERROR(Store::Open(place), kFailedPrecondition, "--blobs");
}

TEST(PackingLater, MovesASqliteStoresBlobsAtItsNextCollection) {
  const TestDirectory directory;
  const Bundle walk = Sway(kJoints, 100, 1);
  Must(TestServer(StorePlace{directory.path()}).client().Upload(walk, "hero/walk"));
  StorePlace place = NewPlace(directory.path());
  place.postgres = {};
  place.bucket.url += "/é (new)";
  TestServer server(place);
  Must(server.client().CollectGarbage());
  EXPECT_EQ(server.Count("SELECT count(*) FROM blobs WHERE length(data) > 0"), 0);
  EXPECT_EQ(server.Count("SELECT count(*) FROM packs"), 1);
  EXPECT_EQ(Difference(Must(server.client().Get("hero/walk")).bundle, walk), "");
}

}  // namespace
}  // namespace keyreel
