// What each kind of request costs the parts of a running cluster. docs/reference/benchmarks.md gives the figures.
// Usage: costs DIR, for the folder of deploy/cluster.sh, with its env sourced.
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <thread>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "keyreel/sdk/client.h"
#include "server/store/postgres_connection.h"
#include "tests/bench/swaying_clips.h"
#include "tests/support/composing.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr int kClips = 300;
constexpr int kJoints = 65;
constexpr size_t kClipBytes = 128 << 10;

// Of the processes whose numbers the file starts with or lists, and their children.
double CpuMilliseconds(const fs::path& numbers) {
  double sum = 0;
  std::ifstream file(numbers);
  for (std::string process; file >> process && fs::exists("/proc/" + process + "/task");) {
    for (const fs::directory_entry& thread : fs::directory_iterator("/proc/" + process + "/task"))
      sum += CpuMilliseconds(thread.path() / "children");
    std::ifstream stat("/proc/" + process + "/stat");
    std::string field;
    // Fields 14 to 17 are its own time and its dead children's, in hundredths of a second.
    for (int index = 1; index <= 17 && stat >> field; ++index) sum += index >= 14 ? 10 * std::stod(field) : 0;
  }
  return sum;
}

class Meter {
 public:
  explicit Meter(fs::path cluster) : cluster_(std::move(cluster)) {
    std::cout << "request: a second | CPU ms in Keyreel, PostgreSQL, S3 | KiB added to PostgreSQL\n";
  }

  void Measure(const char* name, int count, int threads, const std::function<void(int)>& request) const {
    const std::array<double, 4> before = Read();
    const absl::Time start = absl::Now();
    std::vector<std::jthread> clients(threads);
    for (int client = 0; client < threads; ++client) {
      clients[client] = std::jthread([&, client] {
        for (int index = client; index < count; index += threads) request(index);
      });
    }
    clients.clear();
    const double rate = count / absl::ToDoubleSeconds(absl::Now() - start);
    std::array<double, 4> each = Read();
    for (size_t part = 0; part < each.size(); ++part) each[part] = (each[part] - before[part]) / count;
    std::cout << absl::StrFormat("%-28s %7.0f | %6.2f %6.2f %6.2f | %5.1f\n", name, rate, each[0], each[1], each[2],
                                 each[3]);
  }

 private:
  std::array<double, 4> Read() const {
    return {CpuMilliseconds(cluster_ / "server1.pid") + CpuMilliseconds(cluster_ / "server2.pid"),
            CpuMilliseconds(cluster_ / "postgres/data/postmaster.pid"), CpuMilliseconds(cluster_ / "s3.pid"),
            std::stod(Must(database_->RunScript("SELECT pg_database_size(current_database()) / 1024")))};
  }

  fs::path cluster_;
  std::unique_ptr<PostgresConnection> database_ = Must(PostgresConnection::Open("postgresql://", absl::Minutes(1)));
};

void Run(const fs::path& cluster) {
  ClientOptions options = Must(LoadClientOptions());
  options.cache_directory.clear();
  const Client client(options);
  const size_t keys = KeysFor(kJoints, kClipBytes);
  std::vector<Bundle> clips;
  clips.reserve(kClips);
  for (int clip = 0; clip < kClips; ++clip) clips.push_back(Sway(kJoints, keys, clip));
  const auto name = [](int index) { return absl::StrCat("costs/clip", index % kClips); };
  const auto edit = [&](int clip, int seed) {
    const TrackTarget joint{"Joint9", v1::CHANNEL_ROTATION};
    clips[clip].clip->tracks[joint] = Sway(10, keys, kClips + seed).clip->tracks[joint];
    return clips[clip];
  };
  const std::string live = Client::NewLiveKey();
  const Meter meter(cluster);
  meter.Measure("idle, for a second", 5, 1, [](int /*index*/) { absl::SleepFor(absl::Seconds(1)); });
  meter.Measure("upload a new clip", kClips, 8, [&](int index) { Must(client.Upload(clips[index], name(index))); });
  meter.Measure("get from the bucket", kClips, 8, [&](int index) { Must(client.Get(name(index))); });
  meter.Measure("get from memory", 10 * kClips, 8, [&](int index) { Must(client.Get(name(index))); });
  meter.Measure("upload a one-joint edit", kClips, 8,
                [&](int index) { Must(client.Upload(edit(index, index), name(index))); });
  meter.Measure("update a live ID", kClips, 1, [&](int index) { Must(client.SetLive(edit(0, index), live)); });
  meter.Measure("describe", 10 * kClips, 8, [&](int index) { Must(client.Describe(name(index))); });
  meter.Measure("list 100", kClips, 8, [&](int /*index*/) { Must(client.ListAssets("costs", {.limit = 100})); });
  meter.Measure("search, 20 hits", kClips, 8,
                [&](int /*index*/) { Must(client.Search(Parsed<v1::SearchQuery>("text: 'clip1'"), {.limit = 20})); });
}

}  // namespace
}  // namespace keyreel

int main(int argc, char** argv) {
  try {
    if (argc == 2) keyreel::Run(argv[1]);
    return argc == 2 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
