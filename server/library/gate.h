// Where every call comes in: who makes it, and whether they are within their limits.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "server/library/caller.h"

namespace keyreel {

// For each user or, on a server without users, each connection.
struct CallLimits {
  // Twice as many may come at once.
  uint32_t calls_per_second = 20000;
  // Under way at once. Each call, upload or download holds a thread until its client has taken the answer.
  uint32_t calls = 128;
  uint32_t transfers = 64;
  uint32_t watches = 2000;
};

struct Credentials {
  std::string token;
  // Counts only on a server without users.
  std::string user;
  // Tells connections apart.
  std::string peer;
};

// Safe to call from many threads. Only Load waits for the store.
class Gate {
 public:
  enum class Kind { kCall, kTransfer, kWatch };

  // Across all callers.
  static constexpr uint32_t kMostCalls = 512;
  static constexpr uint32_t kMostTransfers = 512;
  static constexpr uint32_t kMostWatches = 20000;

  // One call that was let in. It counts against the limits while a copy of its `place` lasts.
  struct Pass {
    CallerPtr caller;
    std::shared_ptr<void> place;
  };

  Gate(CallLimits limits, std::function<absl::Time()> clock) : limits_(limits), clock_(std::move(clock)) {}

  // Reads the users, roles and tokens. Until this succeeds, and after it fails, nobody is let in.
  absl::Status Load(Database& database);
  bool loaded();
  bool has_users();

  absl::StatusOr<Pass> Admit(const Credentials& credentials, Kind kind);

  // The caller as they are now, for a call that lasts.
  absl::StatusOr<CallerPtr> Renew(const CallerPtr& caller);

  // Forgets those who have been quiet. Call it now and then.
  void Sweep();

 private:
  struct Usage {
    // When the calls so far would have ended, had they come at exactly the rate allowed.
    absl::Time paid_until = absl::InfinitePast();
    // For each kind, a pointer that every call under way shares.
    std::array<std::weak_ptr<void>, 3> places;
  };

  // `open` is who they are if there are no users.
  absl::StatusOr<CallerPtr> Identify(const std::string& token_hash, CallerPtr open, absl::Time now) const;
  absl::StatusOr<std::shared_ptr<void>> TakePlace(Usage& usage, Kind kind);

  const CallLimits limits_;
  const std::function<absl::Time()> clock_;
  // Keeps an older reading from replacing a newer one.
  std::mutex load_mutex_;
  std::mutex mutex_;
  bool loaded_ = false;
  bool has_users_ = false;
  // By the hash of their token.
  absl::flat_hash_map<std::string, CallerPtr> callers_;
  absl::flat_hash_map<std::string, Usage> usage_;
  Usage total_;
};

}  // namespace keyreel
