#include "tests/server/test_server.h"

#include <random>

#include "core/model/address.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {

TestServer::TestServer(uint64_t preview_quota) : preview_quota_(preview_quota) { Start(true); }

TestServer::TestServer(StorePlace place) : place_(std::move(place)) { Start(); }

void TestServer::Stop() {
  server_.reset();
  library_.reset();
  store_.reset();
}

void TestServer::Start(bool fresh) {
  if (fresh) place_ = NewPlace(directory_ / std::to_string(++stores_));
  store_ = Must(Store::Open(place_));
  library_ = std::make_unique<Library>(
      *store_, LibraryOptions{.preview_quota = preview_quota_,
                              .cache_bytes = cache_bytes,
                              .cook_quota = cook_quota,
                              .limits = limits,
                              .clock = [this] { return absl::Now() + absl::Seconds(skipped_seconds_.load()); }});
  server_ = Must(GrpcServer::Start(*library_, "127.0.0.1", port_, transport));
  port_ = Must(ParseAddress(server_->address())).port;
}

ClientOptions TestServer::client_options() const {
  return {.server = "127.0.0.1:" + std::to_string(port_), .author = "animator", .patience = absl::Milliseconds(200)};
}

int64_t TestServer::Count(const std::string& sql) { return Number(store_->database(), sql); }

Bundle NoisyBundle(size_t keys, unsigned seed) {
  Bundle bundle = WaveBundle();
  std::mt19937 random(seed);
  for (auto& [target, track] : bundle.clip->tracks) {
    std::vector<float> values(keys * track->width());
    for (float& value : values) value = std::uniform_real_distribution<float>(0.1F, 1)(random);
    track = Must(Track::Create(track->width(), {KeyTimes::Regular(keys, {}), std::move(values)}));
  }
  bundle.clip->length = LastKeyTime(*bundle.clip);
  return bundle;
}

}  // namespace keyreel
