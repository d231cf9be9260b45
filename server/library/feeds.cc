#include "server/library/feeds.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/journal.h"
#include "server/library/library.h"

namespace keyreel {
namespace {

// How soon a watch notices that its client, its token or its live ID has gone.
constexpr absl::Duration kLongestSleep = absl::Milliseconds(250);
// How soon a client that was still taking a message is tried again.
constexpr absl::Duration kRetryPause = absl::Milliseconds(5);
// Changes that come faster are sent together, so that many watchers cost a busy server little.
constexpr absl::Duration kJournalPause = absl::Milliseconds(100);

absl::Status Stopping() { return absl::UnavailableError("the server is stopping."); }

}  // namespace

struct Feeds::Subscription {
  Gate::Pass pass;
  std::shared_ptr<Watcher> watcher;
  // Whether there may be something to send, and how long its client has kept that waiting.
  bool behind = true;
  absl::Duration pause = kRetryPause;

  // Empty in a watch of the journal.
  std::string live_id;
  v1::VersionInfo seen;

  v1::ChangeFilter filter;
  std::optional<JournalReader> reader;
};

// One pass over the watches. What many of them need is read once.
struct Feeds::Round {
  absl::flat_hash_set<std::string> changed;
  bool journal_changed = false;
  absl::Time now;
  absl::Duration sleep = kLongestSleep;
  absl::flat_hash_map<std::string, absl::StatusOr<v1::VersionInfo>> states;
  absl::flat_hash_map<int64_t, std::vector<JournalRow>> rows;
  // The journal up to here has reached every server's memory.
  std::optional<int64_t> settled;
};

Feeds::Feeds(Library& library) : library_(library), thread_([this] { Run(); }) {}

Feeds::~Feeds() { Close(); }

absl::Status Feeds::Watch(const Gate::Pass& pass, const v1::WatchLiveRequest& request,
                          std::shared_ptr<Watcher> watcher) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId id, ParseId(request.id()));
  if (id.kind != AssetId::Kind::kLive)
    return Invalid(Quoted(request.id()), " is not a live ID, which starts keyreel://live/.");
  return Add({.pass = pass, .watcher = std::move(watcher), .live_id = id.ToString()});
}

absl::Status Feeds::Watch(const Gate::Pass& pass, const v1::WatchChangesRequest& request,
                          std::shared_ptr<Watcher> watcher) {
  return Add({.pass = pass, .watcher = std::move(watcher), .filter = request.filter()});
}

absl::Status Feeds::Add(Subscription subscription) {
  const std::lock_guard lock(mutex_);
  if (closed_) return Stopping();
  arrivals_.push_back(std::move(subscription));
  wake_.notify_one();
  return absl::OkStatus();
}

void Feeds::NoteLiveChange(const std::string& id) {
  const std::lock_guard lock(mutex_);
  changed_.insert(id);
  wake_.notify_one();
}

void Feeds::NoteJournalChange() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(journal_changed_, true)) wake_.notify_one();
}

void Feeds::Close() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closed_, true)) return;
    wake_.notify_one();
  }
  thread_.join();
}

void Feeds::Run() {
  std::list<Subscription> subscriptions;
  absl::Time journal_due = absl::InfinitePast();
  for (bool closed = false; !closed;) {
    Round round;
    std::unique_lock lock(mutex_);
    closed = closed_;
    subscriptions.splice(subscriptions.end(), arrivals_);
    round.changed.swap(changed_);
    // The second test is for a clock that was set back.
    if (const absl::Time now = absl::Now();
        journal_changed_ && (now >= journal_due || now < journal_due - kJournalPause)) {
      round.journal_changed = std::exchange(journal_changed_, false);
      journal_due = now + kJournalPause;
    }
    lock.unlock();
    round.now = library_.now();
    subscriptions.remove_if([&](Subscription& subscription) {
      const absl::Status status = closed ? Stopping() : Serve(subscription, round);
      if (!status.ok()) subscription.watcher->End(status);
      return !status.ok();
    });
    lock.lock();
    if (closed_ || !arrivals_.empty() || !changed_.empty()) continue;
    if (journal_changed_) round.sleep = std::min(round.sleep, journal_due - absl::Now());
    wake_.wait_for(lock, absl::ToChronoNanoseconds(round.sleep));
  }
}

absl::Status Feeds::Serve(Subscription& subscription, Round& round) {
  const Watcher::State state = subscription.watcher->state();
  if (state == Watcher::State::kGone) return absl::CancelledError();
  KEYREEL_ASSIGN_OR_RETURN(subscription.pass.caller, library_.gate().Renew(subscription.pass.caller));
  const bool live = !subscription.live_id.empty();
  subscription.behind |= live ? round.changed.contains(subscription.live_id) || round.changed.contains("") ||
                                    FromMessage(subscription.seen.expire_time()) <= round.now
                              : round.journal_changed;
  if (subscription.behind && state == Watcher::State::kReady) {
    subscription.behind = false;
    subscription.pause = kRetryPause;
    KEYREEL_RETURN_IF_ERROR(live ? ServeLive(subscription, round) : ServeJournal(subscription, round));
  }
  if (subscription.behind) {
    round.sleep = std::min(round.sleep, subscription.pause);
    subscription.pause = std::min(2 * subscription.pause, kLongestSleep);
  }
  return absl::OkStatus();
}

absl::Status Feeds::ServeLive(Subscription& subscription, Round& round) {
  const auto [entry, added] = round.states.try_emplace(subscription.live_id);
  // Whoever is let in may read a live ID, so one's answer is right for all.
  if (added) {
    entry->second = library_.Read(*subscription.pass.caller,
                                  [&](const Visit& visit) { return DescribeId(visit, subscription.live_id); });
  }
  KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo state, absl::StatusOr(entry->second));
  const v1::VersionInfo before = std::exchange(subscription.seen, state);
  if (state.version() == before.version() && state.digest() == before.digest()) return absl::OkStatus();
  v1::WatchLiveResponse response;
  *response.mutable_info() = state;
  subscription.watcher->Send(response);
  return absl::OkStatus();
}

// A client that hears of a change may at once ask any server for it. What is held back has a notice still to come.
absl::Status Feeds::HoldBackFreshRows(std::vector<JournalRow>& rows, Round& round) {
  if (rows.empty() || library_.store().lookout() == nullptr) return absl::OkStatus();
  if (!round.settled) {
    KEYREEL_ASSIGN_OR_RETURN(round.settled, library_.store().database().Get(Database::Access::kRead, LastJournalId));
    Peers::AwaitOthers();
  }
  std::erase_if(rows, [&](const JournalRow& row) { return row.id > *round.settled; });
  return absl::OkStatus();
}

absl::Status Feeds::ServeJournal(Subscription& subscription, Round& round) {
  const Caller& caller = *subscription.pass.caller;
  const bool first = !subscription.reader;
  if (first) {
    KEYREEL_ASSIGN_OR_RETURN(subscription.reader, library_.Read(caller, [&](const Visit& visit) {
      return JournalReader::Open(visit, subscription.filter, false);
    }));
  }
  JournalReader& reader = *subscription.reader;
  if (!round.rows.contains(reader.position())) {
    KEYREEL_ASSIGN_OR_RETURN(round.rows[reader.position()], library_.Read(caller, [&](const Visit& visit) {
      return reader.ReadAhead(visit.transaction);
    }));
    KEYREEL_RETURN_IF_ERROR(HoldBackFreshRows(round.rows[reader.position()], round));
  }
  v1::WatchChangesResponse response;
  *response.mutable_page() = reader.Take(caller, round.rows[reader.position()]);
  subscription.behind = response.page().more();
  if (first || !response.page().changes().empty()) subscription.watcher->Send(response);
  return absl::OkStatus();
}

}  // namespace keyreel
