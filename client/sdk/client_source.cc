#include "keyreel/sdk/client_source.h"

#include <thread>
#include <utility>

#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using Changed = std::function<void(absl::StatusOr<Bundle>)>;

class LiveSubscription : public AssetSource::Subscription {
 public:
  LiveSubscription(Client client, std::string platform, const v1::VersionInfo& loaded, Changed changed)
      : client_(std::move(client)),
        platform_(std::move(platform)),
        seen_(loaded),
        changed_(std::move(changed)),
        thread_([this](const std::stop_token& stop) { Run({.stop = stop}); }) {}

 private:
  void Run(const CallOptions& call) {
    const std::string id = seen_.id();
    absl::Status status;
    const auto take = [&](const v1::VersionInfo& info) {
      if (info.version() == seen_.version() && info.digest() == seen_.digest()) return true;
      absl::StatusOr<Asset> asset = client_.Get(id, {.mesh = false, .platform = platform_, .call = call});
      if (absl::IsUnavailable(asset.status()) || absl::IsCancelled(asset.status())) {
        status = asset.status();
        return false;
      }
      seen_ = asset.ok() ? asset->info : info;
      changed_(asset.ok() ? absl::StatusOr<Bundle>(std::move(asset->bundle)) : asset.status());
      return true;
    };
    do {
      status = absl::OkStatus();
      const absl::Status watched = client_.WatchLive(id, take, call);
      status.Update(watched);
      // A client without patience would otherwise ask without pause.
      if (absl::IsUnavailable(status)) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    } while (absl::IsUnavailable(status));
    if (!call.stop.stop_requested()) changed_(status);
  }

  Client client_;
  std::string platform_;
  v1::VersionInfo seen_;
  Changed changed_;
  // Last, so that it starts after the rest and ends before them.
  std::jthread thread_;
};

class ClientSource : public AssetSource {
 public:
  ClientSource(Client client, std::string platform) : client_(std::move(client)), platform_(std::move(platform)) {}

  absl::StatusOr<Asset> Load(absl::string_view id) override {
    return client_.Get(id, {.mesh = false, .platform = platform_});
  }

  std::unique_ptr<Subscription> Follow(const v1::VersionInfo& loaded, Changed changed) override {
    const absl::StatusOr<AssetId> id = ParseId(loaded.id());
    if (!id.ok() || id->kind != AssetId::Kind::kLive) return nullptr;
    return std::make_unique<LiveSubscription>(client_, platform_, loaded, std::move(changed));
  }

 private:
  Client client_;
  std::string platform_;
};

}  // namespace

std::shared_ptr<AssetSource> NewClientSource(Client client, std::string platform) {
  return std::make_shared<ClientSource>(std::move(client), std::move(platform));
}

}  // namespace keyreel
