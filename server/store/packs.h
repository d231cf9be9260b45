// Blobs in a bucket.
#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/store/blobs.h"
#include "server/store/bucket.h"

namespace keyreel {

// Only a pack of one blob is larger.
inline constexpr uint64_t kPackBytes = uint64_t{4} << 20;

// Safe to call from many threads. A pack's row is made before its object and removed before it, and a blob is said to
// be in a pack only after the object is stored and only while the row is there.
class Packs {
 public:
  // Marks the bucket's prefix as that of the store with this `secret`, or refuses it as another's, or as the wrong one
  // for a store that has packs. `database` outlives the result.
  static absl::StatusOr<std::unique_ptr<Packs>> Open(const BucketOptions& options, Database& database,
                                                     const std::string& secret, Database::Access access);

  // Stores the blobs in as few new packs as hold them in this order, and sets where each is. Not within a transaction.
  absl::Status Write(const std::vector<BlobRow*>& blobs,
                     absl::FunctionRef<absl::StatusOr<std::string>(const BlobRow&)> read, absl::Time now);

  // Not verified. Its pack is kept for a few seconds, for the blobs beside it.
  absl::StatusOr<std::string> Read(const BlobRow& blob);

  // Removes the packs that have had no blob since `before`, and gives a row to any that lacks one. It calls `go_on` now
  // and then, and stops if that fails.
  absl::Status Collect(absl::Time now, absl::Time before, absl::FunctionRef<absl::Status()> go_on);

  Bucket& bucket() { return *bucket_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Content = std::shared_ptr<const std::string>;

  struct Recent {
    std::string name;
    Content content;
    Clock::time_point fetched;
  };

  Packs(std::unique_ptr<Bucket> bucket, Database& database) : bucket_(std::move(bucket)), database_(database) {}

  Content FindRecent(const std::string& name);
  absl::StatusOr<Content> Fetch(const std::string& name);
  absl::Status RemoveAll(const std::vector<std::string>& names, absl::FunctionRef<absl::Status()> go_on);

  const std::unique_ptr<Bucket> bucket_;
  Database& database_;
  std::mutex mutex_;
  // The newest first.
  std::list<Recent> recent_;
  uint64_t recent_bytes_ = 0;
};

}  // namespace keyreel
