// Fetching from a real server on loopback, beside gRPC alone. docs/reference/benchmarks.md gives the figures.
#include <algorithm>
#include <memory>
#include <string>

#include <benchmark/benchmark.h>
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/method_handler.h>

#include "server/grpc/slices.h"
#include "tests/bench/counting_relay.h"
#include "tests/bench/library_fixture.h"
#include "tests/bench/raw_stub.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

constexpr int kClips = 1000;
constexpr int kJoints = 31;
constexpr size_t kClipBytes = 64 << 10;

using FetchStub = RawStub<v1::FetchRequest, v1::FetchResponse>;

v1::FetchResponse Fetch(const FetchStub& stub, const std::string& id) {
  v1::FetchRequest request;
  request.set_id(id);
  return stub(request);
}

// Answers Fetch from memory, without a copy, a check or a log.
struct ReplyTable : grpc::Service {
  ReplyTable() {
    const auto answer = [](ReplyTable* table, grpc::ServerContext* /*context*/, const v1::FetchRequest* request,
                           grpc::ByteBuffer* reply) {
      const grpc::Slice slice = SliceOf(table->replies.at(request->id()));
      grpc::ByteBuffer(&slice, 1).Swap(reply);
      return grpc::Status::OK;
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        "/keyreel.v1.FetchService/Fetch", grpc::internal::RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<ReplyTable, v1::FetchRequest, grpc::ByteBuffer>(answer, this)));
  }

  absl::flat_hash_map<std::string, std::shared_ptr<const std::string>> replies;
};

// The library's servers, all warm, and one that has only their replies in a table.
struct Servers {
  Servers(int clips, int distinct, int joints, size_t bytes) : library(clips, distinct, joints, bytes) {
    const FetchStub stub(cached);
    for (int clip = 0; clip < kClips; ++clip) {
      const std::string& id = library.ids()[clip];
      table.replies[id] = std::make_shared<const std::string>(Fetch(stub, id).SerializeAsString());
    }
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port).RegisterService(&table);
    bare_server = builder.BuildAndStart();
    bare = absl::StrCat("127.0.0.1:", port);
  }

  FilledLibrary library;
  std::string cached = library.Serve();
  std::string uncached = library.Serve(0);
  ReplyTable table;
  std::unique_ptr<grpc::Server> bare_server;
  std::string bare;
};

Servers& Large() {
  static Servers servers(kClips, kClips, kJoints, kClipBytes);
  return servers;
}

Servers& Small() {
  static Servers servers(kClips, kClips, 6, 4 << 10);
  return servers;
}

Servers& Among(int64_t assets) {
  if (assets == kClips) return Large();
  static Servers servers(static_cast<int>(assets), kClips, kJoints, kClipBytes);
  return servers;
}

template <typename Get>
void GetInTurn(benchmark::State& state, const std::vector<std::string>& ids, const Get& get) {
  size_t next = state.thread_index() * ids.size() / state.threads();
  get(ids[next]);
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(get(ids[++next % ids.size()]));
  state.SetItemsProcessed(state.iterations());
}

void GetRaw(benchmark::State& state, const Servers& servers, const std::string& address) {
  const FetchStub stub(address);
  GetInTurn(state, servers.library.ids(), [&](const std::string& id) { return Fetch(stub, id); });
}

void BareGrpc(benchmark::State& state) { GetRaw(state, Large(), Large().bare); }
void GetById(benchmark::State& state) { GetRaw(state, Large(), Large().cached); }
void GetByIdCacheOff(benchmark::State& state) { GetRaw(state, Large(), Large().uncached); }

// With no cache on the client, so that each is sent, verified and decoded.
void GetThroughSdk(benchmark::State& state) {
  const Client client({.server = Large().cached});
  GetInTurn(state, Large().library.ids(), [&](const std::string& id) { return Must(client.Get(id)); });
}

void Clients(benchmark::internal::Benchmark* it) {
  it->Threads(1)->Threads(16)->UseRealTime()->Unit(benchmark::kMicrosecond);
}
BENCHMARK(BareGrpc)->Apply(Clients);
BENCHMARK(GetById)->Apply(Clients);
BENCHMARK(GetByIdCacheOff)->Apply(Clients);
BENCHMARK(GetThroughSdk)->Apply(Clients);

void FetchOneByOne(benchmark::State& state) {
  const FetchStub stub(Small().cached);
  for ([[maybe_unused]] const auto iteration : state) {
    for (const std::string& id : Small().library.ids()) benchmark::DoNotOptimize(Fetch(stub, id));
  }
}

void FetchInBatches(benchmark::State& state) {
  constexpr size_t kBatch = 100;
  const RawStub<v1::FetchBatchRequest, v1::FetchBatchResponse> stub(Small().cached);
  const std::vector<std::string>& ids = Small().library.ids();
  for ([[maybe_unused]] const auto iteration : state) {
    for (size_t next = 0; next < ids.size();) {
      v1::FetchBatchRequest request;
      for (size_t id = next; id < std::min(next + kBatch, ids.size()); ++id) request.add_requests()->set_id(ids[id]);
      next += stub(request).responses_size();
    }
  }
}

void SdkOneByOne(benchmark::State& state) {
  const Client client({.server = Small().cached});
  for ([[maybe_unused]] const auto iteration : state) {
    for (const std::string& id : Small().library.ids()) benchmark::DoNotOptimize(Must(client.Get(id)));
  }
}

void SdkInBatches(benchmark::State& state) {
  const Client client({.server = Small().cached});
  for ([[maybe_unused]] const auto iteration : state) {
    for (absl::StatusOr<Asset>& asset : client.GetMany(Small().library.ids())) Must(std::move(asset));
  }
}

void WholeLibrary(benchmark::internal::Benchmark* it) { it->UseRealTime()->Unit(benchmark::kMillisecond); }
BENCHMARK(FetchOneByOne)->Apply(WholeLibrary);
BENCHMARK(FetchInBatches)->Apply(WholeLibrary);
BENCHMARK(SdkOneByOne)->Apply(WholeLibrary);
BENCHMARK(SdkInBatches)->Apply(WholeLibrary);

// From the store each time, over all of its assets.
void GetAmong(benchmark::State& state) { GetRaw(state, Among(state.range()), Among(state.range()).uncached); }

void ListPageAmong(benchmark::State& state) {
  const RawStub<v1::ListAssetsRequest, v1::ListAssetsResponse> stub(Among(state.range()).uncached);
  v1::ListAssetsRequest request;
  for ([[maybe_unused]] const auto iteration : state) {
    const v1::ListAssetsResponse response = stub(request);
    // The last page is left out, as it is short.
    request.set_page_token(response.assets().rbegin()->name() < "bench/890" ? response.next_page_token() : "");
  }
}

void Sizes(benchmark::internal::Benchmark* it) {
  it->Arg(kClips)->Arg(100 * kClips)->UseRealTime()->Unit(benchmark::kMicrosecond);
}
BENCHMARK(GetAmong)->Apply(Sizes);
BENCHMARK(ListPageAmong)->Apply(Sizes);

// Every byte on the connection, both ways, as a share of the clip's tracks as they are stored.
void OneJointEdit(benchmark::State& state) {
  FilledLibrary library(0, 0, kJoints, kClipBytes);
  const CountingRelay relay(library.Serve());
  const TestDirectory cache;
  const Client client({.server = relay.address(), .cache_directory = cache.path()});
  Bundle clip = SwayingClip(kJoints, state.range(), 1);
  Must(client.Upload(clip, "bench/walk"));
  Must(client.Get("bench/walk"));
  const auto share = [&, stored = static_cast<double>(StoredBytes(clip))](const auto& step) {
    const uint64_t before = relay.bytes();
    step();
    return static_cast<double>(relay.bytes() - before) / stored;
  };
  const TrackTarget joint{"Joint9", v1::CHANNEL_ROTATION};
  clip.clip->tracks[joint] = SwayingClip(kJoints, state.range(), 2).clip->tracks[joint];
  for ([[maybe_unused]] const auto iteration : state) {
    state.counters["upload"] = share([&] { Must(client.Upload(clip, "bench/walk")); });
    state.counters["fetch"] = share([&] { Must(client.Get("bench/walk")); });
  }
}
BENCHMARK(OneJointEdit)->Arg(kClipBytes)->Arg(256 << 10)->Iterations(1);

}  // namespace
}  // namespace keyreel
