// Going through a store's blobs in the order in which they are fetched together.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "server/store/blobs.h"
#include "server/store/store.h"

namespace keyreel {

// Gives `take` the blobs of each version in `project`, or in all if that is 0, outside any transaction. An asset's
// newest version comes first, and each older one with only what the newer ones lack.
absl::Status ForEachVersionsBlobs(const Store& store, int64_t project,
                                  absl::FunctionRef<absl::Status(int64_t scope, const DigestList&)> take);

// Joins groups of blobs into batches of about a pack, and splits only a group that is larger.
class BlobBatcher {
 public:
  explicit BlobBatcher(std::function<absl::Status(std::vector<BlobRow>)> take) : take_(std::move(take)) {}

  // Passes over any that is waiting already.
  absl::Status Add(std::vector<BlobRow> group);
  absl::Status Flush();

 private:
  std::function<absl::Status(std::vector<BlobRow>)> take_;
  std::vector<BlobRow> waiting_;
  absl::flat_hash_set<std::pair<int64_t, std::string>> keys_;
  uint64_t bytes_ = 0;
};

}  // namespace keyreel
