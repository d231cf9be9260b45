#include "client/workflow/batch.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "client/workflow/shipment.h"

namespace keyreel {
namespace {

// Keeps what it is told until its piece is reported.
class HeldSession : public Session {
 public:
  HeldSession(const absl::StatusOr<ClientOptions>& options, const absl::StatusOr<Client>& client)
      : options_(options), client_(client) {}

  absl::StatusOr<ClientOptions> client_options() const override { return options_; }
  absl::StatusOr<Client> client() override { return client_; }
  void Note(absl::string_view message) override { messages_.emplace_back(&Session::Note, message); }
  void Warn(absl::string_view message) override { messages_.emplace_back(&Session::Warn, message); }
  CallOptions WithProgress(const std::string& /*label*/) override { return {}; }

  void Tell(Session& session) const {
    for (const auto& [tell, message] : messages_) (session.*tell)(message);
  }

 private:
  const absl::StatusOr<ClientOptions>& options_;
  const absl::StatusOr<Client>& client_;
  std::vector<std::pair<void (Session::*)(absl::string_view), std::string>> messages_;
};

class Schedule {
 public:
  explicit Schedule(const Batch& batch) : batch_(batch), passed_(batch.count) {}

  // Waits for room, and says whether to do the piece. Finish must follow either way.
  bool Start(size_t index) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return batch_.jobs == 0 || index < finished_ + batch_.jobs; });
    stopped_ = stopped_ || (batch_.interrupted && batch_.interrupted());
    return !stopped_;
  }

  void Wait(size_t index) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ >= index; });
  }

  void Pass(size_t index) {
    const std::lock_guard lock(mutex_);
    passed_[index] = true;
    while (turn_ < passed_.size() && passed_[turn_]) ++turn_;
    changed_.notify_all();
  }

  void Finish(size_t index, bool stop) {
    {
      const std::lock_guard lock(mutex_);
      ++finished_;
      stopped_ = stopped_ || stop;
    }
    Pass(index);
  }

 private:
  const Batch& batch_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> passed_;
  size_t turn_ = 0;
  size_t finished_ = 0;
  bool stopped_ = false;
};

class PieceTurn : public WorkTurn {
 public:
  PieceTurn(Schedule& schedule, size_t index) : schedule_(schedule), index_(index) {}

  void Wait() override { schedule_.Wait(index_); }
  void Pass() override { schedule_.Pass(index_); }

 private:
  Schedule& schedule_;
  size_t index_;
};

}  // namespace

size_t RunBatch(Session& session, const Batch& batch,
                const std::function<absl::Status(size_t, Session&, WorkTurn&)>& work,
                const std::function<void(size_t, const absl::Status&)>& done) {
  Schedule schedule(batch);
  // Alone, it can show its own progress.
  if (batch.count == 1) {
    PieceTurn turn(schedule, 0);
    done(0, work(0, session, turn));
    return 0;
  }
  const absl::StatusOr<ClientOptions> options = session.client_options();
  const absl::StatusOr<Client> client = session.client();
  std::vector<HeldSession> sessions(batch.count, HeldSession(options, client));
  std::vector<std::optional<absl::Status>> results(batch.count);
  size_t untried = batch.count;
  const auto make = [&](size_t index) {
    PieceTurn turn(schedule, index);
    if (schedule.Start(index)) results[index] = work(index, sessions[index], turn);
    schedule.Finish(index, StopsShipping(results[index].value_or(absl::OkStatus())));
  };
  MakeInOrder(batch.count, make, [&](size_t index) {
    const std::optional<absl::Status>& result = results[index];
    if (!result) return false;
    --untried;
    sessions[index].Tell(session);
    done(index, *result);
    return true;
  });
  return untried;
}

}  // namespace keyreel
