#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "keyreel/sdk/client.h"
#include "server/grpc/grpc_server.h"
#include "tests/server/places.h"
#include "tests/support/files.h"

namespace keyreel {

// A real server on loopback, with a store of its own and a clock that a test can move.
class TestServer {
 public:
  explicit TestServer(uint64_t preview_quota = LibraryOptions().preview_quota);
  // On a store that is there, and that it may share.
  explicit TestServer(StorePlace place);

  void Stop();
  // At the same address. A `fresh` one has another, empty store.
  void Start(bool fresh = false);

  void Advance(absl::Duration time) { skipped_seconds_ += absl::ToInt64Seconds(time); }

  // Without a cache, and quick to give up.
  ClientOptions client_options() const;
  Client client() const { return Client(client_options()); }
  const StorePlace& place() const { return place_; }
  Library& library() { return *library_; }

  // The one number that a query of the store gives.
  int64_t Count(const std::string& sql);

  // These take effect at the next Start.
  uint64_t cache_bytes = LibraryOptions().cache_bytes;
  uint64_t cook_quota = LibraryOptions().cook_quota;
  CallLimits limits;
  GrpcOptions transport;

 private:
  TestDirectory directory_;
  uint64_t preview_quota_ = LibraryOptions().preview_quota;
  StorePlace place_;
  int stores_ = 0;
  int port_ = 0;
  std::atomic<int64_t> skipped_seconds_ = 0;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Library> library_;
  std::unique_ptr<GrpcServer> server_;
};

// WaveBundle with `keys` unpredictable keys in each of its tracks, which differ with `seed`.
Bundle NoisyBundle(size_t keys, unsigned seed);

}  // namespace keyreel
