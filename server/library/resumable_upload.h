#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "server/library/library.h"

namespace keyreel {

// The blobs of one attempt at an upload. It starts with those that the same user's earlier attempts left in the store,
// and leaves its own there if it is slow or does not finish. A spool has its own copy, so no other attempt can take one
// from under it. Keeping them only saves time, so a failure to do so is no error.
class ResumableUpload {
 public:
  ResumableUpload(Library& library, const Caller& caller);

  Spool& spool() { return *spool_; }

  // Takes those of `missing` that were kept, and gives the rest.
  std::vector<std::string> Resume(const std::vector<std::string>& missing);

  // As Spool::AddCoded.
  absl::Status Add(absl::string_view bytes, const std::string& digest);

  // For the next attempt.
  void Keep();
  // Once no attempt needs them.
  void Discard();

 private:
  // Gives false once the quota is reached.
  absl::StatusOr<bool> KeepSome(const Visit& visit);
  absl::StatusOr<bool> DiscardSome(Transaction& transaction);

  struct Kept {
    std::string digest;
    uint64_t size = 0;
  };

  Library& library_;
  const Caller& caller_;
  std::unique_ptr<Spool> spool_;
  std::deque<std::string> unkept_;
  std::vector<Kept> kept_;
  absl::Time keep_time_;
};

}  // namespace keyreel
