// Watches of live IDs and of the journal.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "keyreel/v1/asset_service.pb.h"
#include "keyreel/v1/journal_service.pb.h"
#include "server/library/gate.h"
#include "server/store/journal.h"

namespace keyreel {

class Library;

// A transport's end of a watch. None of these may block.
class Watcher {
 public:
  enum class State { kReady, kSending, kGone };

  virtual ~Watcher() = default;

  virtual State state() = 0;
  // Only when it is ready, so that nothing piles up for a slow client.
  virtual void Send(const google::protobuf::Message& message) = 0;
  // Called once, and last.
  virtual void End(const absl::Status& status) = 0;
};

// Serves every watch from one thread of its own. None of its calls waits for the store.
class Feeds {
 public:
  explicit Feeds(Library& library);
  Feeds(const Feeds&) = delete;
  Feeds& operator=(const Feeds&) = delete;
  ~Feeds();

  // After an error, the watcher is not used.
  absl::Status Watch(const Gate::Pass& pass, const v1::WatchLiveRequest& request, std::shared_ptr<Watcher> watcher);
  absl::Status Watch(const Gate::Pass& pass, const v1::WatchChangesRequest& request, std::shared_ptr<Watcher> watcher);

  // An empty ID stands for all.
  void NoteLiveChange(const std::string& id);
  void NoteJournalChange();

  // Ends every watch with UNAVAILABLE, and refuses new ones.
  void Close();

 private:
  struct Subscription;
  struct Round;

  absl::Status Add(Subscription subscription);
  void Run();
  // An error ends the watch.
  absl::Status Serve(Subscription& subscription, Round& round);
  absl::Status ServeLive(Subscription& subscription, Round& round);
  absl::Status ServeJournal(Subscription& subscription, Round& round);
  absl::Status HoldBackFreshRows(std::vector<JournalRow>& rows, Round& round);

  Library& library_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::list<Subscription> arrivals_;
  absl::flat_hash_set<std::string> changed_;
  bool journal_changed_ = false;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace keyreel
