// Keeps a server busy with many clients, for load.py. It prints one line of JSON, and exits with 1 after any error.
#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>
#include <random>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "keyreel/sdk/client.h"
#include "tests/bench/swaying_clips.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

constexpr int kWatchers = 500;
constexpr int kWorkers = 32;
constexpr int kClipsEach = 4;
constexpr int kJoints = 31;
constexpr size_t kKeys = 60;

class Crowd {
 public:
  // Each client has its own connection, and no patience, so that no retry hides an error.
  explicit Crowd(ClientOptions options) : options_(std::move(options)) {
    options_.cache_bytes = 0;
    options_.patience = absl::ZeroDuration();
    const Client client(options_);
    for (int clip = 0; clip < kWorkers * kClipsEach; ++clip)
      Must(client.Upload(Sway(kJoints, kKeys, clip), NameOf(clip)));
    for (int worker = 0; worker < kWorkers; ++worker)
      live_.push_back(Must(client.SetLive(Sway(kJoints, kKeys, 0), KeyOf(worker))).id());
    start_ = Must(client.ListChanges(From("now"))).cursor();
  }

  bool Run(absl::Duration length) {
    std::vector<std::jthread> watchers(kWatchers);
    for (int index = 0; index < kWatchers; ++index)
      watchers[index] = std::jthread([this, index](const std::stop_token& stop) { Watch(index, stop); });
    std::vector<std::jthread> workers(kWorkers);
    for (int index = 0; index < kWorkers; ++index)
      workers[index] = std::jthread([this, index](const std::stop_token& stop) { Work(index, stop); });
    absl::SleepFor(length);
    for (std::jthread& worker : workers) worker.request_stop();
    workers.clear();
    const uint64_t due = versions_ * (kWatchers / 2);
    for (int wait = 0; wait < 300 && heard_ < due; ++wait) absl::SleepFor(absl::Milliseconds(100));
    if (heard_ != due)
      Note(absl::InternalError(absl::StrFormat("the watchers heard of %d versions, not %d", heard_.load(), due)));
    watchers.clear();
    std::cout << absl::StrFormat(
                     R"({"calls": %d, "versions": %d, "versions_heard": %d, "live_heard": %d, "errors": %d})",
                     calls_.load(), versions_.load(), heard_.load(), live_heard_.load(), errors_)
              << "\n";
    return errors_ == 0;
  }

 private:
  static std::string NameOf(int clip) { return absl::StrFormat("load/walk %d", clip); }
  static std::string KeyOf(int worker) { return absl::StrFormat("%032d", worker); }
  static v1::ChangeFilter From(const std::string& cursor) {
    v1::ChangeFilter filter;
    filter.set_cursor(cursor);
    return filter;
  }

  void Note(const absl::Status& status) {
    if (status.ok()) return;
    const std::lock_guard lock(mutex_);
    if (++errors_ <= 10) std::cerr << status << "\n";
  }

  // Half follow the change feed, and half a live ID.
  void Watch(int index, const std::stop_token& stop) {
    const Client client(options_);
    const auto hear = [&](const v1::ChangePage& page) {
      heard_ += std::count_if(page.changes().begin(), page.changes().end(),
                              [](const v1::Change& it) { return it.action() == v1::ACTION_VERSION_ADDED; });
      return true;
    };
    const absl::Status status =
        index % 2 == 0
            ? client.WatchChanges(From(start_), hear, {.stop = stop})
            : client.WatchLive(live_[index / 2 % kWorkers],
                               [&](const v1::VersionInfo& /*info*/) { return ++live_heard_ > 0; }, {.stop = stop});
    if (!stop.stop_requested()) Note(status);
  }

  void Work(int index, const std::stop_token& stop) {
    const Client client(options_);
    std::mt19937 random(index);
    Bundle clip = Sway(kJoints, kKeys, index);
    for (; !stop.stop_requested(); ++calls_) {
      const std::string any = NameOf(static_cast<int>(random() % (kWorkers * kClipsEach)));
      const auto kind = random() % 20;
      if (kind < 2) {
        clip.clip->tracks.begin()->second =
            Sway(1, kKeys, static_cast<unsigned>(random())).clip->tracks.begin()->second;
      }
      if (kind == 0) {
        const auto receipt = client.Upload(clip, NameOf(index * kClipsEach + static_cast<int>(random() % kClipsEach)));
        Note(receipt.status());
        if (receipt.ok() && receipt->outcome() == v1::OUTCOME_CHANGED) ++versions_;
      } else if (kind == 1) {
        Note(client.SetLive(clip, KeyOf(index)).status());
      } else if (kind == 2) {
        Note(client.ListAssets("load", {.limit = 100}).status());
      } else if (kind == 3) {
        Note(client.ListVersions(any, {.limit = 20}).status());
      } else {
        Note(client.Get(any).status());
      }
    }
  }

  ClientOptions options_;
  std::vector<std::string> live_;
  std::string start_;
  std::atomic<uint64_t> calls_ = 0;
  std::atomic<uint64_t> versions_ = 0;
  std::atomic<uint64_t> heard_ = 0;
  std::atomic<uint64_t> live_heard_ = 0;
  std::mutex mutex_;
  uint64_t errors_ = 0;
};

}  // namespace
}  // namespace keyreel

int main(int argc, char** argv) {
  using namespace keyreel;
  int seconds = 0;
  if (argc != 2 || !absl::SimpleAtoi(argv[1], &seconds)) {
    std::cerr << "Usage: crowd SECONDS\n";
    return 2;
  }
  try {
    return Crowd(Must(LoadClientOptions())).Run(absl::Seconds(seconds)) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
