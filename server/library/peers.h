// Keeping a server's memory right while other servers write to its database.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "server/store/notices.h"

namespace keyreel {

// A server trusts its memory only if it began to read the notices less than kTrust ago, and a write is acknowledged
// only kTrust after its commit. So a call on any server sees every write that was acknowledged before it began, with no
// clocks to agree and, on a busy server, no wait for the database. Safe to call from many threads.
class Peers {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::duration kTrust = std::chrono::milliseconds(20);

  // Calls `apply` from a thread of its own, and again with the same notice if it fails.
  Peers(Database& lookout, std::function<absl::Status(const Notice&)> apply);
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  ~Peers();

  // Before memory is used. It waits two seconds at most, and not at all once the database is known to be away.
  absl::Status CatchUp();

  // After a commit.
  static void AwaitOthers() { std::this_thread::sleep_for(kTrust); }

 private:
  void Run();
  absl::Status ReadOnce();

  Database& lookout_;
  const std::function<absl::Status(const Notice&)> apply_;
  NoticePlace place_;
  // When the last reading that succeeded began, and when CatchUp was last called.
  std::atomic<Clock::time_point> known_{Clock::time_point::min()};
  std::atomic<Clock::time_point> asked_{Clock::time_point::min()};
  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable done_;
  // When the reading that is under way began, or the far future.
  Clock::time_point reading_ = Clock::time_point::max();
  bool away_ = false;
  bool wanted_ = false;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace keyreel
