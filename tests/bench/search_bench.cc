// The first page of a search of 100,000 assets, beside a get from the same server. docs/reference/benchmarks.md gives
// the figures.
#include <string>

#include <benchmark/benchmark.h>
#include <google/protobuf/text_format.h>

#include "keyreel/v1/search_service.pb.h"
#include "tests/bench/library_fixture.h"
#include "tests/bench/raw_stub.h"
#include "tests/server/places.h"

namespace keyreel {
namespace {

constexpr size_t kDistinct = 1000;

// The clips are named bench/FFF/NNNNNN, where FFF is the number modulo 997.
struct Server {
  FilledLibrary library{100000, kDistinct, 31, 64 << 10, NewPlace({})};
  std::string address = library.Serve();
};

const Server& TheServer() {
  static const Server server;
  return server;
}

// Of clips that the server has ready in memory, which is a get at its fastest.
void GetBesideSearch(benchmark::State& state) {
  const RawStub<v1::FetchRequest, v1::FetchResponse> stub(TheServer().address);
  size_t next = 0;
  const auto get = [&] {
    v1::FetchRequest request;
    request.set_id(TheServer().library.ids()[next++ % kDistinct]);
    return stub(request);
  };
  while (next < kDistinct) get();
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(get());
}

void SearchAmong(benchmark::State& state, const char* query) {
  const RawStub<v1::SearchRequest, v1::SearchResponse> stub(TheServer().address);
  v1::SearchRequest request;
  if (!google::protobuf::TextFormat::ParseFromString(query, request.mutable_query())) state.SkipWithError(query);
  state.counters["hits"] = stub(request).hits_size();
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(stub(request));
}

void ByTheClock(benchmark::internal::Benchmark* it) { it->UseRealTime()->Unit(benchmark::kMicrosecond); }
BENCHMARK(GetBesideSearch)->Apply(ByTheClock);
BENCHMARK_CAPTURE(SearchAmong, rare_word, "text: '031415'")->Apply(ByTheClock);
BENCHMARK_CAPTURE(SearchAmong, word_in_all, "text: 'bench'")->Apply(ByTheClock);
BENCHMARK_CAPTURE(SearchAmong, prefix, "text: 'b'")->Apply(ByTheClock);
BENCHMARK_CAPTURE(SearchAmong, two_words, "text: 'bench 314'")->Apply(ByTheClock);
BENCHMARK_CAPTURE(SearchAmong, filters, "folder: 'bench/314' type: ASSET_TYPE_CLIP min_duration: 1")->Apply(ByTheClock);
BENCHMARK_CAPTURE(SearchAmong, rare_type, "type: ASSET_TYPE_SKELETON")->Apply(ByTheClock);

}  // namespace
}  // namespace keyreel
