// The threads that cook. They run after those that serve, and few of those ever wait for them.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "server/store/cooks.h"

namespace keyreel {

// Safe to call from many threads.
class CookPool {
 public:
  using Work = std::function<absl::StatusOr<CookRow>()>;
  struct Job;

  CookPool() = default;
  CookPool(const CookPool&) = delete;
  CookPool& operator=(const CookPool&) = delete;
  // Finishes the cooks that are under way, and drops the rest.
  ~CookPool();

  // The job for `recipe`, which is queued unless it is there already or was done lately. Null if the queue is full.
  std::shared_ptr<Job> Start(const std::string& recipe, const std::function<Work()>& prepare);

  // Gives UNAVAILABLE if it is not done by `deadline`, and at once if many callers are waiting. `job` may be null.
  absl::StatusOr<CookRow> Await(const std::shared_ptr<Job>& job, absl::Time deadline);

  // Forgets the results that have been kept long enough.
  void Sweep();

 private:
  void Run();
  void Forget(const std::unique_lock<std::mutex>& held);

  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable done_;
  absl::flat_hash_map<std::string, std::shared_ptr<Job>> jobs_;
  std::deque<std::shared_ptr<Job>> queue_;
  // Kept for the callers who have yet to ask again, oldest first.
  std::deque<std::shared_ptr<Job>> finished_;
  uint64_t finished_bytes_ = 0;
  int waiting_ = 0;
  bool closed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace keyreel
