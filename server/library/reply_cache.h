// Replies to Fetch that are ready to send.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

namespace keyreel {

struct FetchReply {
  std::string tag;
  // A FetchResponse.
  std::string bytes;
  // Those that its reader needs a role in.
  std::vector<int64_t> projects;
};

using FetchReplyPtr = std::shared_ptr<const FetchReply>;

// Keeps those that were used last. Safe to call from many threads.
class ReplyCache {
 public:
  explicit ReplyCache(uint64_t capacity) : capacity_(capacity) {}

  // Read this before the store, and give it to Add, so that a reply which a write overtook is never served.
  uint64_t Moment();

  FetchReplyPtr Find(const std::string& key);
  // `assets` are those whose next version would change it.
  void Add(const std::string& key, FetchReplyPtr reply, uint64_t moment, std::vector<int64_t> assets);

  // Call one of these after a write is committed, and before it is acknowledged.
  void NoteChanges(absl::Span<const int64_t> assets);
  void NoteChangeToAll();

  uint64_t bytes();

 private:
  struct Entry {
    std::string key;
    FetchReplyPtr reply;
    // When it was last known to be right.
    uint64_t moment;
    std::vector<int64_t> assets;

    uint64_t bytes() const;
  };

  bool StillRight(const Entry& entry) const;
  void Remove(std::list<Entry>::iterator entry);

  const uint64_t capacity_;
  std::mutex mutex_;
  // The one that was used last comes first.
  std::list<Entry> entries_;
  absl::flat_hash_map<absl::string_view, std::list<Entry>::iterator> index_;
  uint64_t bytes_ = 0;
  // Counts the writes.
  uint64_t moment_ = 0;
  uint64_t all_changed_ = 0;
  absl::flat_hash_map<int64_t, uint64_t> changed_;
};

}  // namespace keyreel
