#include "server/library/reply_cache.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace keyreel {
namespace {

// Past this many, the list of changed assets gives way to a change to all.
constexpr size_t kMostChanges = 100000;
// What an entry takes beside its text and numbers.
constexpr uint64_t kEntryBytes = 256;

}  // namespace

uint64_t ReplyCache::Entry::bytes() const {
  return kEntryBytes + key.size() + reply->bytes.size() + assets.size() * sizeof(int64_t);
}

uint64_t ReplyCache::Moment() {
  const std::lock_guard lock(mutex_);
  return moment_;
}

uint64_t ReplyCache::bytes() {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

bool ReplyCache::StillRight(const Entry& entry) const {
  if (entry.moment == moment_) return true;
  return entry.moment >= all_changed_ && std::none_of(entry.assets.begin(), entry.assets.end(), [&](int64_t asset) {
           const auto change = changed_.find(asset);
           return change != changed_.end() && change->second > entry.moment;
         });
}

void ReplyCache::Remove(std::list<Entry>::iterator entry) {
  bytes_ -= entry->bytes();
  index_.erase(entry->key);
  entries_.erase(entry);
}

FetchReplyPtr ReplyCache::Find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = index_.find(key);
  if (found == index_.end()) return nullptr;
  const auto entry = found->second;
  if (!StillRight(*entry)) {
    Remove(entry);
    return nullptr;
  }
  entry->moment = moment_;
  entries_.splice(entries_.begin(), entries_, entry);
  return entry->reply;
}

void ReplyCache::Add(const std::string& key, FetchReplyPtr reply, uint64_t moment, std::vector<int64_t> assets) {
  Entry entry{key, std::move(reply), moment, std::move(assets)};
  if (entry.bytes() > capacity_) return;
  const std::lock_guard lock(mutex_);
  if (!StillRight(entry)) return;
  if (const auto old = index_.find(key); old != index_.end()) Remove(old->second);
  while (bytes_ + entry.bytes() > capacity_) Remove(std::prev(entries_.end()));
  bytes_ += entry.bytes();
  entries_.push_front(std::move(entry));
  index_.emplace(entries_.front().key, entries_.begin());
}

void ReplyCache::NoteChanges(absl::Span<const int64_t> assets) {
  const std::lock_guard lock(mutex_);
  ++moment_;
  for (const int64_t asset : assets) changed_[asset] = moment_;
  if (changed_.size() <= kMostChanges) return;
  changed_.clear();
  all_changed_ = moment_;
}

void ReplyCache::NoteChangeToAll() {
  const std::lock_guard lock(mutex_);
  changed_.clear();
  all_changed_ = ++moment_;
}

}  // namespace keyreel
