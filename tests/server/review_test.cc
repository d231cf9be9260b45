// Locks, labels and comments.
#include <atomic>
#include <functional>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/model/times.h"
#include "tests/server/studio.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Property;

constexpr int kRivals = 12;

class Review : public OpenStudio {
 protected:
  Review() {
    Must(mika_.Upload(WaveBundle(10), "hero/walk"));
    Must(mika_.Upload(WaveBundle(20), "hero/walk"));
  }

  // Has many users try at once, and gives how many succeed. The rest must meet a conflict.
  int Race(const std::function<absl::Status(const Client&, int)>& attempt) {
    std::atomic<int> winners = 0;
    std::latch ready(kRivals);
    std::vector<std::jthread> threads;
    threads.reserve(kRivals);
    for (int rival = 0; rival < kRivals; ++rival) {
      threads.emplace_back([&, rival] {
        const Client client = Named(absl::StrCat("rival", rival));
        EXPECT_OK(client.Describe("hero/walk"));
        ready.arrive_and_wait();
        const absl::Status status = attempt(client, rival);
        EXPECT_TRUE(status.ok() || absl::IsAborted(status)) << status;
        winners += status.ok() ? 1 : 0;
      });
    }
    threads.clear();
    return winners;
  }

  static Bundle WithMesh(const std::string& copyright) {
    v1::Mesh mesh = TriangleMesh()->data();
    mesh.set_copyright(copyright);
    Bundle bundle = WaveBundle();
    bundle.mesh = Must(Mesh::Create(mesh));
    return bundle;
  }
};

using Locks = Review;
using LocksAndRoles = Studio;
using Labels = Review;
using Comments = Review;

TEST_F(Locks, KeepEveryoneButTheOwnerFromChangingAnAsset) {
  Must(mika_.AcquireLock("hero/walk", {.ttl = absl::Hours(8), .message = "feet"}));
  EXPECT_ERROR(noor_.Upload(WaveBundle(30), "hero/walk"), kAborted, "locked by mika for \"feet\" until");
  EXPECT_ERROR(noor_.Revert("hero/walk@1"), kAborted, "in 8 hours");
  EXPECT_ERROR(noor_.Rename("hero/walk", "hero/stroll"), kAborted, "locked by mika");
  EXPECT_ERROR(noor_.Rename("hero", "knight"), kAborted, "locked by mika");
  EXPECT_ERROR(noor_.AcquireLock("hero/walk"), kAborted, "locked by mika");
  EXPECT_ERROR(noor_.ReleaseLock("hero/walk"), kAborted, "--force");
  EXPECT_OK(noor_.SetLabel("hero/walk", "approved"));
  EXPECT_OK(noor_.AddComment("hero/walk", "Fine"));
  EXPECT_OK(Named("MIKA").Upload(WaveBundle(30), "hero/walk"));
  Must(mika_.Rename("hero/walk", "hero/stroll"));
  EXPECT_ERROR(noor_.Upload(WaveBundle(40), "hero/stroll"), kAborted, "locked by mika");
  EXPECT_TRUE(Must(mika_.ReleaseLock("hero/stroll")));
  EXPECT_FALSE(Must(mika_.ReleaseLock("hero/stroll")));
  EXPECT_OK(noor_.Upload(WaveBundle(40), "hero/stroll"));
}

TEST_F(Locks, AreGrantedOnlyOnTheNewestVersionToSomeoneWithAName) {
  EXPECT_ERROR(noor_.AcquireLock("hero/walk@1"), kAborted, "at version 2 (mika");
  EXPECT_ERROR(Named("").AcquireLock("hero/walk"), kInvalidArgument, "needs an owner");
  EXPECT_ERROR(noor_.AcquireLock("hero/walk", {.ttl = absl::Hours(721)}), kInvalidArgument, "30 days");
  EXPECT_ERROR(noor_.AcquireLock("hero/walk", {.ttl = -absl::Hours(1)}), kInvalidArgument, "30 days");
  EXPECT_THAT(Must(noor_.ListLocks("")).items, IsEmpty());
  const v1::Lock lock = Must(noor_.AcquireLock("hero/walk@2"));
  EXPECT_EQ(FromMessage(lock.expire_time()) - FromMessage(lock.create_time()), absl::Hours(24));
}

TEST_F(Locks, OutliveARestartAndEndWithTheirLeaseUnlessRenewed) {
  Must(mika_.AcquireLock("hero/walk", {.ttl = absl::Hours(2), .message = "feet"}));
  server_.Stop();
  server_.Start();
  server_.Advance(absl::Hours(1));
  EXPECT_EQ(Must(mika_.AcquireLock("hero/walk", {.ttl = absl::Hours(2)})).message(), "feet");
  server_.Advance(absl::Minutes(119));
  EXPECT_ERROR(noor_.AcquireLock("hero/walk"), kAborted, "locked by mika");
  server_.Advance(absl::Minutes(1));
  EXPECT_THAT(Must(noor_.ListLocks("")).items, IsEmpty());
  EXPECT_EQ(Must(noor_.AcquireLock("hero/walk")).message(), "");
  EXPECT_ERROR(mika_.Upload(WaveBundle(30), "hero/walk"), kAborted, "locked by noor");
}

TEST_F(Locks, GoToOneOfManyWhoAskAtOnce) {
  EXPECT_EQ(Race([](const Client& client, int /*rival*/) { return client.AcquireLock("hero/walk@2").status(); }), 1);
}

TEST_F(Locks, AreListedByFolderInPages) {
  for (const char* name : {"hero/walk/b", "hero/walker", "hero/walk/a", "villain/walk"}) {
    Must(mika_.Upload(WaveBundle(), name));
    Must(mika_.AcquireLock(name));
  }
  Must(noor_.AcquireLock("hero/walk"));
  const auto named = [](const char* name) { return Property(&v1::Lock::name, name); };
  const Page<v1::Lock> first = Must(mika_.ListLocks("Hero/Walk", {.limit = 2}));
  EXPECT_THAT(first.items, ElementsAre(named("hero/walk"), named("hero/walk/a")));
  EXPECT_THAT(Must(mika_.ListLocks("hero/walk", {.page_token = first.next_page_token})).items,
              ElementsAre(named("hero/walk/b")));
}

TEST_F(LocksAndRoles, OnlyAnAdminWhoSaysSoBreaksALock) {
  const Client owner = Member("olu", v1::ROLE_WRITER);
  const Client lead = Member("lea", v1::ROLE_ADMIN);
  EXPECT_ERROR(Member("rui", v1::ROLE_READER).AcquireLock("hero/walk"), kPermissionDenied, "writer");
  Must(owner.AcquireLock("hero/walk"));
  EXPECT_EQ(Must(lead.ListLocks("")).items.size(), 1U);
  EXPECT_THAT(Must(Member("vera", v1::ROLE_ADMIN, "villain").ListLocks("")).items, IsEmpty());
  EXPECT_ERROR(Member("wen", v1::ROLE_WRITER).BreakLock("hero/walk"), kPermissionDenied, "admin");
  EXPECT_ERROR(lead.Upload(WaveBundle(30), "hero/walk"), kAborted, "locked by olu");
  EXPECT_ERROR(lead.ReleaseLock("hero/walk"), kAborted, "locked by olu");
  EXPECT_EQ(Must(lead.BreakLock("hero/walk")).value_or(v1::Lock()).owner(), "olu");
  EXPECT_EQ(server_.Count("SELECT count(*) FROM journal WHERE action = 11 AND journal.user = 'lea' AND detail = 'olu'"),
            1);
  EXPECT_OK(lead.Upload(WaveBundle(30), "hero/walk"));
}

TEST_F(Locks, OnASkeletonOrMeshDoNotStopAClipsUpload) {
  Must(noor_.AcquireLock("hero/skeletons/walk"));
  const v1::Receipt first = Must(mika_.Upload(WithMesh("a"), "hero/walk"));
  EXPECT_THAT(first.warnings(), ElementsAre(HasSubstr("default, as hero/skeletons/walk is locked by noor")));
  EXPECT_EQ(Must(mika_.Describe("hero/skeletons/walk")).version(), 1U);
  Must(noor_.ReleaseLock("hero/skeletons/walk"));
  Must(noor_.AcquireLock("hero/meshes/walk"));
  const v1::Receipt second = Must(mika_.Upload(WithMesh("b"), "hero/walk"));
  EXPECT_THAT(second.warnings(), ElementsAre(HasSubstr("new asset, as hero/meshes/walk is locked by noor")));
  EXPECT_EQ(Must(mika_.Describe("hero/meshes/walk")).version(), 1U);
  EXPECT_EQ(Must(mika_.Get("hero/walk")).bundle.mesh->data().copyright(), "b");
}

TEST_F(Labels, ResolveToWhereTheyAreNowAndNeverFromAnOfflineCache) {
  const TestDirectory cache;
  ClientOptions options = server_.client_options();
  options.cache_directory = cache.path();
  const Client game(options);
  Must(mika_.SetLabel("hero/walk@1", "Approved"));
  EXPECT_EQ(Must(game.Get("hero/walk@approved")).info.version(), 1U);
  Must(noor_.SetLabel("hero/walk", "approved"));
  EXPECT_EQ(Must(game.Get("hero/walk@approved")).info.version(), 2U);
  EXPECT_EQ(Must(game.Describe("keyreel://1@APPROVED")).version(), 2U);
  Must(noor_.RemoveLabel("hero/walk", "approved"));
  EXPECT_ERROR(game.Get("hero/walk@approved"), kNotFound, "has no label \"approved\"");
  server_.Stop();
  EXPECT_TRUE(absl::IsUnavailable(game.Get("hero/walk@approved").status()));
  EXPECT_TRUE(Must(game.Get("hero/walk@2")).offline);
}

TEST_F(Labels, MoveOnlyFromTheExpectedVersionAndKeepTheirHistory) {
  EXPECT_ERROR(mika_.SetLabel("hero/walk@1", "approved", 2), kAborted, "is on no version");
  Must(mika_.SetLabel("hero/walk@1", "approved", 0));
  Must(noor_.SetLabel("hero/walk@1", "approved"));
  EXPECT_ERROR(noor_.SetLabel("hero/walk@2", "approved", 0), kAborted, "is on version 1 (mika");
  Must(noor_.SetLabel("hero/walk@2", "approved", 1));
  Must(noor_.SetLabel("hero/walk@approved", "shipped"));
  EXPECT_ERROR(mika_.RemoveLabel("hero/walk@1", "approved"), kAborted, "is on version 2");
  Must(mika_.RemoveLabel("hero/walk@2", "approved"));
  EXPECT_ERROR(mika_.RemoveLabel("hero/walk", "approved"), kNotFound, "no label");
  EXPECT_THAT(Must(mika_.ListLabels("hero/walk")), ElementsAre(Property(&v1::Label::name, "shipped")));
  std::vector<std::string> moves;
  ListOptions one{.limit = 1};
  do {
    const Page<v1::Label> page = Must(mika_.ListLabelMoves("hero/walk", "approved", one));
    const v1::Label& move = page.items.at(0);
    moves.push_back(absl::StrCat(move.user(), " ", move.previous_version(), ">", move.version()));
    one.page_token = page.next_page_token;
  } while (!one.page_token.empty());
  EXPECT_THAT(moves, ElementsAre("mika 2>0", "noor 1>2", "mika 0>1"));
  EXPECT_EQ(Must(mika_.ListLabelMoves("hero/walk")).items.size(), 4U);
}

TEST_F(Labels, AreMovedByOneOfManyWhoExpectTheSameVersion) {
  for (int rival = 0; rival < kRivals; ++rival)
    Must(mika_.Upload(WaveBundle(30.0F + static_cast<float>(rival)), "hero/walk"));
  Must(mika_.SetLabel("hero/walk@1", "approved"));
  EXPECT_EQ(Race([](const Client& client, int rival) {
              return client.SetLabel(absl::StrCat("hero/walk@", 3 + rival), "approved", 1).status();
            }),
            1);
  const std::vector<v1::Label> moves = Must(mika_.ListLabelMoves("hero/walk")).items;
  ASSERT_EQ(moves.size(), 2U);
  EXPECT_EQ(moves[0].user(), absl::StrCat("rival", Must(mika_.Describe("hero/walk@approved")).version() - 3));
}

TEST_F(Labels, AreOnlyWhatCanFollowTheAtOfAnId) {
  for (const char* label : {"", "7", "0", "a@b", "a/b", "a ", " a", "a\n", ".."}) {
    EXPECT_ERROR(mika_.SetLabel("hero/walk", label), kInvalidArgument, "cannot be a label") << label;
  }
  EXPECT_ERROR(mika_.SetLabel("hero/walk", std::string(65, 'a')), kInvalidArgument, "64 bytes");
  Must(mika_.SetLabel("hero/walk@1", "1.0 validé"));
  EXPECT_EQ(Must(mika_.Describe("hero/walk@1.0 VALIDÉ")).version(), 1U);
}

TEST_F(Comments, StayWithTheirVersionTimeAndJoint) {
  Must(noor_.AddComment("hero/walk@1", "Stiff", {.time = 0, .joint = "Arm"}));
  Must(mika_.AddComment("hero/walk", "Better"));
  Must(noor_.AddComment("hero/walk@1", "Pops", {.time = 1}));
  const Page<v1::Comment> first = Must(mika_.ListComments("hero/walk", {.limit = 2}));
  ASSERT_EQ(first.items.size(), 2U);
  EXPECT_TRUE(first.items[0].has_time());
  EXPECT_EQ(first.items[0].joint(), "Arm");
  EXPECT_EQ(first.items[0].author(), "noor");
  EXPECT_FALSE(first.items[1].has_time());
  EXPECT_EQ(first.items[1].id(), "keyreel://1@2");
  EXPECT_THAT(Must(mika_.ListComments("hero/walk", {.page_token = first.next_page_token})).items,
              ElementsAre(Property(&v1::Comment::time, 1)));
  EXPECT_THAT(Must(mika_.ListComments("hero/walk@2")).items, ElementsAre(Property(&v1::Comment::text, "Better")));
}

TEST_F(Comments, AreRefusedForWhatTheVersionLacks) {
  EXPECT_ERROR(noor_.AddComment("hero/walk", "x", {.time = 1.01}), kInvalidArgument, "runs from 0 to 1 s");
  EXPECT_ERROR(noor_.AddComment("hero/walk", "x", {.time = -1}), kInvalidArgument, "runs from 0 to 1 s");
  EXPECT_ERROR(noor_.AddComment("hero/walk", "x", {.joint = "Hnd"}), kInvalidArgument, "nearest is \"Hand\"");
  EXPECT_ERROR(noor_.AddComment("hero/walk", " \n"), kInvalidArgument, "empty");
  EXPECT_ERROR(noor_.AddComment("hero/walk", std::string(16385, 'x')), kInvalidArgument, "16 KiB");
  EXPECT_ERROR(noor_.AddComment("hero/walk@3", "x"), kNotFound, "no version 3");
  EXPECT_ERROR(noor_.ListComments("hero/walk", {.page_token = "x"}), kInvalidArgument, "page token");
  EXPECT_THAT(Must(noor_.ListComments("hero/walk")).items, IsEmpty());
  EXPECT_OK(noor_.AddComment("hero/skeletons/walk", "Too long", {.joint = "Hand"}));
}

}  // namespace
}  // namespace keyreel
