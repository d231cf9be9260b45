// PostgreSQL beside SQLite. Run it through tests/server/on_cluster.sh; docs/reference/benchmarks.md gives the figures.
#include <map>
#include <memory>
#include <random>

#include <benchmark/benchmark.h>

#include "core/model/id.h"
#include "server/store/postgres_connection.h"
#include "tests/bench/library_fixture.h"
#include "tests/bench/raw_stub.h"
#include "tests/server/places.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

constexpr int kClips = 1000;
constexpr int kVersionsEach = 10;
// Above those that the fixture gives out.
constexpr int kFirstFiller = 2 * kClips;

struct Served {
  Served(int joints, size_t bytes, const StorePlace& place, uint64_t cache_bytes)
      : library(kClips, kClips, joints, bytes, place), address(library.Serve(cache_bytes)) {}

  FilledLibrary library;
  std::string address;
};

template <typename NextId>
void Fetch(benchmark::State& state, const std::string& address, const NextId& next_id) {
  const RawStub<v1::FetchRequest, v1::FetchResponse> stub(address);
  v1::FetchRequest request;
  for ([[maybe_unused]] const auto iteration : state) {
    request.set_id(next_id());
    benchmark::DoNotOptimize(stub(request));
  }
  state.SetItemsProcessed(state.iterations());
}

void GetWarm(benchmark::State& state, const Served& served) {
  const std::vector<std::string>& ids = served.library.ids();
  const RawStub<v1::FetchRequest, v1::FetchResponse> stub(served.address);
  v1::FetchRequest request;
  for (size_t index = state.thread_index(); index < ids.size(); index += state.threads()) {
    request.set_id(ids[index]);
    stub(request);
  }
  size_t next = state.thread_index() * ids.size() / state.threads();
  Fetch(state, served.address, [&] { return ids[++next % ids.size()]; });
}

void WarmOnSqlite(benchmark::State& state) {
  static const Served served(31, 64 << 10, {}, LibraryOptions().cache_bytes);
  GetWarm(state, served);
}

void WarmOnPostgres(benchmark::State& state) {
  if (!OnCluster()) return state.SkipWithError("there is no cluster");
  static const Served served(31, 64 << 10, NewPlace({}), LibraryOptions().cache_bytes);
  GetWarm(state, served);
}

BENCHMARK(WarmOnSqlite)->Threads(1)->Threads(16)->UseRealTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(WarmOnPostgres)->Threads(1)->Threads(16)->UseRealTime()->Unit(benchmark::kMicrosecond);

// Adds assets that repeat the clips, and a blob for each of their versions. Its clips are small and in the database, so
// that finding one is most of the cost.
std::unique_ptr<Served> WithVersions(int64_t versions) {
  const StorePlace place{.postgres = NewPlace({}).postgres};
  auto served = std::make_unique<Served>(6, 4 << 10, place, 0);
  const auto connection = Must(PostgresConnection::Open(place.postgres.url, absl::InfiniteDuration()));
  Must(connection->RunScript(absl::StrCat(R"(
    SET session_replication_role = replica;
    INSERT INTO assets SELECT n, 1, convert_to('bench/f' || n, 'UTF8'), convert_to('bench/f' || n, 'UTF8'),
      (SELECT type FROM assets WHERE id = 1), )",
                                          kVersionsEach, " FROM generate_series(", kFirstFiller, ", ",
                                          kFirstFiller + versions / kVersionsEach - 1, R"() n;
    INSERT INTO versions SELECT a.id, n, digest, likeness, extent, skeleton_asset, skeleton_version, mesh_asset,
      mesh_version, duration, create_time, provenance, manifest
    FROM generate_series(1, )",
                                          kVersionsEach, ") n, assets a JOIN versions v ON v.asset = 3 + a.id % ",
                                          kClips - 1, " WHERE a.id >= ", kFirstFiller, R"(;
    INSERT INTO blobs SELECT 1, sha256(int8send(n)), sha256(''), 0, 0, 0, 0, 0, NULL, 0, ''
    FROM generate_series(1, )",
                                          versions, ") n")));
  Must(connection->RunScript("VACUUM ANALYZE assets, versions, blobs"));
  Must(connection->RunScript("CHECKPOINT"));
  return served;
}

// From the database each time, over all of its versions.
void GetAmongVersions(benchmark::State& state) {
  if (!OnCluster()) return state.SkipWithError("there is no cluster");
  static std::map<int64_t, std::unique_ptr<Served>> stores;
  static std::mt19937 random(1);
  std::unique_ptr<Served>& served = stores[state.range()];
  if (!served) served = WithVersions(state.range());
  Fetch(state, served->address, [&] {
    const auto version = static_cast<uint32_t>(random() % state.range());
    return VersionId(kFirstFiller + version / kVersionsEach, 1 + version % kVersionsEach);
  });
}
BENCHMARK(GetAmongVersions)->Arg(10000)->Arg(1000000)->UseRealTime()->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace keyreel
