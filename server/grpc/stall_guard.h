#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"

namespace keyreel {

// Ends transfers whose client has stopped, as each holds a thread. Safe to call from many threads.
class StallGuard {
 public:
  explicit StallGuard(absl::Duration patience)
      : patience_(absl::ToChronoMilliseconds(patience)), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  // Gives the result of `wait`. If that outlasts the patience, another thread calls `cancel`, which must end it.
  bool Await(absl::FunctionRef<bool()> wait, absl::FunctionRef<void()> cancel) {
    std::unique_lock lock(mutex_);
    const auto place = waits_.emplace(waits_.end(), Clock::now() + patience_, cancel);
    lock.unlock();
    const bool result = wait();
    lock.lock();
    waits_.erase(place);
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_); !stop.stop_requested();) {
      std::condition_variable_any().wait_for(lock, stop, patience_ / 4, [] { return false; });
      for (const auto& [deadline, cancel] : waits_) {
        if (deadline <= Clock::now()) cancel();
      }
    }
  }

  const std::chrono::milliseconds patience_;
  std::mutex mutex_;
  std::list<std::pair<Clock::time_point, absl::FunctionRef<void()>>> waits_;
  std::jthread thread_;
};

}  // namespace keyreel
