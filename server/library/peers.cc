#include "server/library/peers.h"

#include <utility>

#include "core/platform/status.h"
#include "server/store/outage.h"

namespace keyreel {
namespace {

using std::chrono::milliseconds;

constexpr auto kLongestWait = milliseconds(2000);
// While calls come, memory is renewed before its trust runs out. Otherwise only watches need the notices.
constexpr auto kBusyPause = Peers::kTrust / 2;
constexpr auto kIdlePause = milliseconds(50);
constexpr auto kAwayPause = milliseconds(200);

}  // namespace

Peers::Peers(Database& lookout, std::function<absl::Status(const Notice&)> apply)
    : lookout_(lookout), apply_(std::move(apply)), thread_([this] { Run(); }) {}

Peers::~Peers() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    wake_.notify_one();
  }
  thread_.join();
}

absl::Status Peers::CatchUp() {
  const Clock::time_point now = Clock::now();
  asked_.store(now, std::memory_order_relaxed);
  const auto trusted = [&] { return known_.load() > now - kTrust; };
  if (trusted()) return absl::OkStatus();
  std::unique_lock lock(mutex_);
  if (!away_ && reading_ > now - kLongestWait) {
    wanted_ = true;
    wake_.notify_one();
    done_.wait_for(lock, kLongestWait, [&] { return trusted() || away_; });
  }
  // The cause would tell of the database to callers who have not yet shown a token.
  return trusted() ? absl::OkStatus() : Outage("its database", "it is away");
}

absl::Status Peers::ReadOnce() {
  NoticePlace place = place_;
  KEYREEL_ASSIGN_OR_RETURN(
      const std::vector<Notice> notices,
      lookout_.Get(Database::Access::kRead, [&](Transaction& transaction) { return ReadNotices(transaction, place); }));
  for (const Notice& notice : notices) KEYREEL_RETURN_IF_ERROR(apply_(notice));
  place_ = place;
  return absl::OkStatus();
}

void Peers::Run() {
  std::unique_lock lock(mutex_);
  while (!closed_) {
    const Clock::time_point start = reading_ = Clock::now();
    wanted_ = false;
    lock.unlock();
    const absl::Status status = ReadOnce();
    lock.lock();
    reading_ = Clock::time_point::max();
    away_ = !status.ok();
    if (status.ok()) known_ = start;
    done_.notify_all();
    const bool busy = asked_.load(std::memory_order_relaxed) > start - kIdlePause;
    const Clock::duration pause = away_ ? kAwayPause : busy ? kBusyPause : kIdlePause;
    wake_.wait_until(lock, start + pause, [&] { return closed_ || wanted_; });
  }
}

}  // namespace keyreel
