// Random operations from many clients, against a simple model of what the server promises.
#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/model/id.h"
#include "tests/server/studio.h"

namespace keyreel {
namespace {

using Code = absl::StatusCode;
using Codes = std::set<Code>;

constexpr int kNobody = -1;
// The last of a team is a reader, and the others are writers.
constexpr int kTeam = 4;

// A clip is known by where its one track ends.
int ValueOf(const Asset& asset) {
  return static_cast<int>(asset.bundle.clip->tracks.begin()->second->keys().values.at(3));
}
Bundle ClipOf(int value) { return Ramp(0, static_cast<float>(value)); }

struct ModelAsset {
  int64_t number = 0;
  std::string name;
  std::vector<int> versions;
  uint32_t approved = 0;
  int locker = kNobody;
  bool trashed = false;
  bool purged = false;
};

// One project, its users, and what they should find in it.
class Team {
 public:
  Team(std::string project, std::vector<Client> users, Client admin, unsigned seed)
      : project_(std::move(project)), users_(std::move(users)), admin_(std::move(admin)), random_(seed) {}

  void Step() {
    user_ = Any(kTeam);
    const int kind = assets_.empty() ? 0 : Any(12);
    SCOPED_TRACE(absl::StrCat(project_, ", step ", ++steps_, ", kind ", kind));
    if (kind < 4) return Upload();
    constexpr std::array kSteps = {&Team::Revert, &Team::Rename, &Team::Label,   &Team::Lock,
                                   &Team::Unlock, &Team::Delete, &Team::Restore, &Team::Purge};
    ModelAsset& asset = assets_[Any(static_cast<int>(assets_.size()))];
    (this->*kSteps[kind - 4])(asset);
    Verify(asset);
  }

  void VerifyAll() {
    std::vector<std::string> expected;
    for (const ModelAsset& asset : assets_) {
      Verify(asset);
      if (!asset.trashed) expected.push_back(asset.name);
    }
    std::vector<std::string> listed;
    for (const v1::VersionInfo& info : Must(users_.back().ListAssets("", {.type = v1::ASSET_TYPE_CLIP})).items)
      listed.push_back(info.name());
    EXPECT_THAT(listed, testing::UnorderedElementsAreArray(expected));
  }

  const std::map<Code, int>& outcomes() const { return outcomes_; }

 private:
  int Any(int count) { return static_cast<int>(random_() % count); }
  std::string AnyName() { return absl::StrCat(project_, "/", Any(8)); }
  uint32_t AnyVersion(const ModelAsset& asset) { return 1 + Any(static_cast<int>(asset.versions.size())); }
  const Client& client() const { return users_[user_]; }
  static std::string IdOf(const ModelAsset& asset, uint32_t version = 0) { return VersionId(asset.number, version); }

  ModelAsset* Named(const std::string& name) {
    const auto found = std::find_if(assets_.begin(), assets_.end(),
                                    [&](const ModelAsset& it) { return !it.trashed && it.name == name; });
    return found == assets_.end() ? nullptr : &*found;
  }

  // What stands in the way of this user's change to an asset, which may be null.
  Codes Obstacles(const ModelAsset* asset, bool lock_counts = true) const {
    Codes codes;
    if (user_ == kTeam - 1) codes.insert(Code::kPermissionDenied);
    if (asset != nullptr && asset->trashed) codes.insert(Code::kNotFound);
    if (asset != nullptr && lock_counts && asset->locker != kNobody && asset->locker != user_)
      codes.insert(Code::kAborted);
    return codes;
  }

  // It must succeed if there is no obstacle, and otherwise fail with one of them.
  bool Happened(const absl::Status& status, const Codes& obstacles) {
    ++outcomes_[status.code()];
    EXPECT_THAT(obstacles.empty() ? Codes{Code::kOk} : obstacles, testing::Contains(status.code())) << status;
    return status.ok();
  }

  void Upload() {
    const std::string name = AnyName();
    const int value = 1 + Any(5);
    ModelAsset* asset = Named(name);
    Codes obstacles = Obstacles(asset);
    UploadOptions options;
    if (asset != nullptr && Any(2) == 0) {
      const uint32_t base = AnyVersion(*asset);
      options.base = IdOf(*asset, base);
      if (base != asset->versions.size() && value != asset->versions.back()) obstacles.insert(Code::kAborted);
    }
    const absl::StatusOr<v1::Receipt> receipt = client().Upload(ClipOf(value), name, options);
    if (!Happened(receipt.status(), obstacles)) return;
    if (asset == nullptr) {
      const int64_t number = Must(ParseId(receipt->info().id())).number;
      if (!assets_.empty()) EXPECT_GT(number, assets_.back().number);
      asset = &assets_.emplace_back(ModelAsset{number, name});
    }
    if (asset->versions.empty() || asset->versions.back() != value) asset->versions.push_back(value);
    EXPECT_EQ(receipt->info().id(), IdOf(*asset, asset->versions.size()));
  }

  void Revert(ModelAsset& asset) {
    const uint32_t version = AnyVersion(asset);
    const int value = asset.versions[version - 1];
    if (Happened(client().Revert(IdOf(asset, version)).status(), Obstacles(&asset)) && value != asset.versions.back())
      asset.versions.push_back(value);
  }

  void Rename(ModelAsset& asset) {
    const std::string name = AnyName();
    Codes obstacles = Obstacles(&asset);
    if (Named(name) != nullptr && Named(name) != &asset) obstacles.insert(Code::kAlreadyExists);
    if (Happened(client().Rename(IdOf(asset), name).status(), obstacles)) asset.name = name;
  }

  void Label(ModelAsset& asset) {
    const uint32_t version = AnyVersion(asset);
    const uint32_t expected = Any(3) == 0 ? AnyVersion(asset) : asset.approved;
    if (version == asset.approved) return;
    Codes obstacles = Obstacles(&asset, false);
    if (expected != asset.approved) obstacles.insert(Code::kAborted);
    if (Happened(client().SetLabel(IdOf(asset, version), "approved", expected).status(), obstacles))
      asset.approved = version;
  }

  void Lock(ModelAsset& asset) {
    const uint32_t version = AnyVersion(asset);
    Codes obstacles = Obstacles(&asset);
    if (asset.locker == user_) return;
    if (version != asset.versions.size()) obstacles.insert(Code::kAborted);
    if (Happened(client().AcquireLock(IdOf(asset, version)).status(), obstacles)) asset.locker = user_;
  }

  void Unlock(ModelAsset& asset) {
    if (asset.locker != kNobody && Any(2) == 0) user_ = asset.locker;
    if (Happened(client().ReleaseLock(IdOf(asset)).status(), Obstacles(&asset))) asset.locker = kNobody;
  }

  void Delete(ModelAsset& asset) {
    if (asset.locker == user_) return;
    if (Happened(client().Delete(IdOf(asset)).status(), Obstacles(&asset))) asset.trashed = true;
  }

  void Restore(ModelAsset& asset) {
    if (!asset.trashed) return;
    Codes obstacles = Obstacles(asset.purged ? &asset : nullptr);
    if (Named(asset.name) != nullptr) obstacles.insert(Code::kAlreadyExists);
    if (Happened(client().Restore(IdOf(asset)).status(), obstacles)) asset.trashed = false;
  }

  void Purge(ModelAsset& asset) {
    if (asset.trashed && !asset.purged && Any(3) == 0)
      asset.purged = Happened(admin_.Purge({IdOf(asset)}).status(), {});
  }

  void Verify(const ModelAsset& asset) {
    if (asset.trashed) {
      EXPECT_EQ(client().Get(IdOf(asset)).status().code(), Code::kNotFound);
      return;
    }
    const Asset newest = Must(client().Get(asset.name));
    EXPECT_EQ(newest.info.id(), IdOf(asset, asset.versions.size()));
    EXPECT_EQ(ValueOf(newest), asset.versions.back());
    const uint32_t version = AnyVersion(asset);
    EXPECT_EQ(ValueOf(Must(client().Get(IdOf(asset, version)))), asset.versions[version - 1]);
    const absl::StatusOr<Asset> approved = client().Get(asset.name + "@approved");
    EXPECT_EQ(approved.ok() ? approved->info.version() : 0, asset.approved);
  }

  std::string project_;
  std::vector<Client> users_;
  Client admin_;
  std::mt19937 random_;
  int user_ = 0;
  int steps_ = 0;
  std::vector<ModelAsset> assets_;
  std::map<Code, int> outcomes_;
};

using Model = Studio;

TEST_F(Model, TeamsThatWorkAtOnceBesideTheCollectorFindWhatTheyDid) {
  std::vector<Team> teams;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const std::string project = absl::StrCat("p", seed);
    std::vector<Client> users;
    users.reserve(kTeam);
    for (int user = 0; user < kTeam; ++user) {
      users.push_back(
          Member(absl::StrCat(project, "-", user), user == kTeam - 1 ? v1::ROLE_READER : v1::ROLE_WRITER, project));
    }
    teams.emplace_back(project, std::move(users), root_, seed);
  }
  for (int round = 0; round < 2; ++round) {
    {
      const std::jthread collector([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); absl::SleepFor(absl::Milliseconds(20))) EXPECT_OK(root_.CollectGarbage());
      });
      std::vector<std::jthread> threads;
      threads.reserve(teams.size());
      for (Team& team : teams) {
        threads.emplace_back([&team] {
          for (int step = 0; step < 200 && !HasFailure(); ++step) EXPECT_NO_THROW(team.Step());
        });
      }
    }
    server_.Stop();
    server_.Start();
    for (Team& team : teams) team.VerifyAll();
  }
  for (const Team& team : teams) {
    for (const Code code :
         {Code::kOk, Code::kAborted, Code::kAlreadyExists, Code::kNotFound, Code::kPermissionDenied}) {
      EXPECT_TRUE(team.outcomes().contains(code)) << code;
    }
  }
}

TEST_F(Model, EditsThatRaceOnOneClipAreEachAppliedOnceOrRefused) {
  std::atomic<int> acknowledged = 0;
  {
    std::vector<std::jthread> threads(8);
    for (size_t user = 0; user < threads.size(); ++user) {
      threads[user] = std::jthread([&, client = Member(absl::StrCat("u", user), v1::ROLE_WRITER)] {
        for (int attempt = 0; attempt < 25; ++attempt) {
          const Asset seen = Must(client.Get("hero/walk"));
          const absl::StatusOr<v1::Receipt> receipt =
              client.Upload(ClipOf(ValueOf(seen) + 1), "hero/walk", {.base = seen.info.id()});
          EXPECT_TRUE(receipt.ok() || absl::IsAborted(receipt.status())) << receipt.status();
          if (receipt.ok() && receipt->outcome() == v1::OUTCOME_CHANGED) ++acknowledged;
        }
      });
    }
  }
  const Asset last = Must(root_.Get("hero/walk"));
  EXPECT_GE(acknowledged, 25);
  EXPECT_EQ(ValueOf(last), 1 + acknowledged);
  EXPECT_EQ(last.info.version(), 1 + acknowledged);
}

}  // namespace
}  // namespace keyreel
