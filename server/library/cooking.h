// Cooking what an ID stands for, once for each clip and plan.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "keyreel/cook/cook.h"
#include "server/library/cook_pool.h"
#include "server/library/resolve.h"

namespace keyreel {

// Safe to call from many threads.
class Cookery {
 public:
  // Keeps up to `quota` bytes of results in `store`, which outlives it.
  Cookery(const Store& store, uint64_t quota) : store_(store), database_(store.database()), quota_(quota) {}

  // Turns `resolved` into what the platform gets. Gives UNAVAILABLE if some clip is not done by `deadline`; it goes on
  // being cooked.
  absl::Status Cook(const std::string& platform, absl::Time deadline, Resolved& resolved);

  void Sweep() { pool_.Sweep(); }

  // How many clips it has compressed.
  uint64_t cooks() const { return cooks_; }

 private:
  struct Order;

  absl::StatusOr<CookRow> Make(const Order& order);
  absl::StatusOr<std::optional<CookRow>> FindStored(const std::string& recipe);

  const Store& store_;
  Database& database_;
  uint64_t quota_;
  std::atomic<uint64_t> cooks_ = 0;
  // Last, so that its threads end first.
  CookPool pool_;
};

}  // namespace keyreel
