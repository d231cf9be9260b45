#include "server/library/live_feed.h"

#include <algorithm>
#include <vector>

#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr size_t kMaxWatchers = 20000;
// The clock may be set while the feed sleeps.
constexpr absl::Duration kLongestSleep = absl::Seconds(1);

absl::Status Stopping() { return absl::UnavailableError("the server is stopping."); }

}  // namespace

LiveFeed::LiveFeed(Describe describe, std::function<absl::Time()> clock)
    : describe_(std::move(describe)), clock_(std::move(clock)), thread_([this] { Run(); }) {}

absl::StatusOr<std::string> LiveFeed::Watch(absl::string_view id, std::shared_ptr<LiveWatcher> watcher) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId parsed, ParseId(id));
  if (parsed.kind != AssetId::Kind::kLive)
    return Invalid(Quoted(id), " is not a live ID, which starts keyreel://live/.");
  const std::lock_guard lock(mutex_);
  if (closed_) return Stopping();
  if (watchers_ == kMaxWatchers) {
    return absl::ResourceExhaustedError(absl::StrCat("the server has its limit of ", kMaxWatchers, " watchers."));
  }
  Topic& topic = topics_[parsed.ToString()];
  const LiveWatcher* key = watcher.get();
  topic.watchers[key] = std::move(watcher);
  topic.due = absl::InfinitePast();
  ++watchers_;
  wake_.notify_one();
  return parsed.ToString();
}

void LiveFeed::Stop(const std::string& id, const LiveWatcher* watcher) {
  const std::lock_guard lock(mutex_);
  const auto topic = topics_.find(id);
  if (topic == topics_.end()) return;
  watchers_ -= topic->second.watchers.erase(watcher);
  if (topic->second.watchers.empty()) topics_.erase(topic);
}

void LiveFeed::NoteChange(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (const auto topic = topics_.find(id); topic != topics_.end()) {
    topic->second.due = absl::InfinitePast();
    wake_.notify_one();
  }
}

void LiveFeed::Close() {
  std::map<std::string, Topic> topics;
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
    topics.swap(topics_);
    wake_.notify_one();
  }
  thread_.join();
  for (const auto& [id, topic] : topics) {
    for (const auto& [key, watcher] : topic.watchers) watcher->OnState(Stopping());
  }
}

void LiveFeed::Run() {
  std::unique_lock lock(mutex_);
  while (!closed_) {
    const absl::Time now = clock_();
    absl::Time next = now + kLongestSleep;
    std::vector<std::string> due;
    for (auto& [id, topic] : topics_) {
      next = std::min(next, topic.due);
      if (topic.due > now) continue;
      due.push_back(id);
      topic.due = absl::InfiniteFuture();
    }
    if (due.empty()) wake_.wait_for(lock, absl::ToChronoNanoseconds(next - now));
    for (const std::string& id : due) Deliver(id, lock);
  }
}

void LiveFeed::Deliver(const std::string& id, std::unique_lock<std::mutex>& lock) {
  auto topic = topics_.find(id);
  if (topic == topics_.end()) return;
  // Whoever joins from here on is not told of this state, which may be older than their watch.
  const auto watchers = topic->second.watchers;
  lock.unlock();
  const absl::StatusOr<v1::VersionInfo> state = describe_(id);
  for (const auto& [key, watcher] : watchers) {
    if (!state.ok()) Stop(id, key);
    watcher->OnState(state);
  }
  lock.lock();
  topic = topics_.find(id);
  if (state.ok() && topic != topics_.end()) {
    topic->second.due = std::min(topic->second.due, FromMessage(state->expire_time()));
  }
}

}  // namespace keyreel
