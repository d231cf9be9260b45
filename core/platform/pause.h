// Waiting that another thread can cut short.
#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "absl/time/time.h"

namespace keyreel {

// Returns after `pause`, or as soon as a stop is requested.
inline void Pause(absl::Duration pause, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoNanoseconds(pause), [] { return false; });
}

}  // namespace keyreel
