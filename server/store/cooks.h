// The table of cooked clips, which is a cache.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "server/store/database.h"

namespace keyreel {

struct CookRow {
  // The setting, which the tracks no longer imply. May be empty.
  std::string root_joint;
  std::shared_ptr<const std::string> stream;
};

// One that is damaged is not found.
absl::StatusOr<std::optional<CookRow>> FindCook(Transaction& transaction, const std::string& recipe);

// Then removes the oldest until all take at most `quota` bytes.
absl::Status PutCook(Transaction& transaction, const std::string& recipe, const CookRow& cook, uint64_t quota);

}  // namespace keyreel
