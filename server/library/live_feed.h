#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

class LiveWatcher {
 public:
  virtual ~LiveWatcher() = default;

  // Gets the ID's state, perhaps the same one again. An error ends the watch. Must not block.
  virtual void OnState(const absl::StatusOr<v1::VersionInfo>& state) = 0;
};

// Tells watchers of live IDs, from one thread of its own. None of its calls waits for the store.
class LiveFeed {
 public:
  using Describe = std::function<absl::StatusOr<v1::VersionInfo>(const std::string& id)>;

  LiveFeed(Describe describe, std::function<absl::Time()> clock);
  LiveFeed(const LiveFeed&) = delete;
  LiveFeed& operator=(const LiveFeed&) = delete;
  ~LiveFeed() { Close(); }

  // Gives the normal form of `id`, by which to stop.
  absl::StatusOr<std::string> Watch(absl::string_view id, std::shared_ptr<LiveWatcher> watcher);
  // A call that is under way may still arrive.
  void Stop(const std::string& id, const LiveWatcher* watcher);

  void NoteChange(const std::string& id);

  // Ends every watch with UNAVAILABLE, and refuses new ones.
  void Close();

 private:
  struct Topic {
    std::map<const LiveWatcher*, std::shared_ptr<LiveWatcher>> watchers;
    // When to look at it next: at once after a change, and otherwise when it should expire.
    absl::Time due = absl::InfinitePast();
  };

  void Run();
  void Deliver(const std::string& id, std::unique_lock<std::mutex>& lock);

  Describe describe_;
  std::function<absl::Time()> clock_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::map<std::string, Topic> topics_;
  size_t watchers_ = 0;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace keyreel
