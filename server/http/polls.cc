#include "server/http/polls.h"

#include <chrono>
#include <utility>

#include "core/platform/status.h"
#include "keyreel/v1/gateway.pb.h"
#include "server/http/replies.h"

namespace keyreel::http {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kUsualWait = 30;
constexpr double kLongestWait = 120;

// The feeds ask for its state several times a second, from their one thread, so it needs no timer and no lock.
template <typename Update>
class Poll : public Watcher {
 public:
  Poll(const Call& call, double seconds, std::function<bool(const Update&)> is_news, Route::Reply reply)
      : gone_(call.gone),
        end_(Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds))),
        is_news_(std::move(is_news)),
        reply_(std::move(reply)) {}

  State state() override {
    if (last_ && Clock::now() >= end_) Answer(JsonReply(*last_));
    return !reply_ || gone_() ? State::kGone : State::kReady;
  }

  void Send(const google::protobuf::Message& message) override {
    last_ = static_cast<const Update&>(message);
    if (is_news_(*last_) || Clock::now() >= end_) Answer(JsonReply(*last_));
  }

  void End(const absl::Status& status) override { Answer(status); }

 private:
  void Answer(absl::StatusOr<Response> response) {
    if (reply_) std::exchange(reply_, nullptr)(std::move(response));
    gone_ = nullptr;
    last_.reset();
  }

  std::function<bool()> gone_;
  Clock::time_point end_;
  std::function<bool(const Update&)> is_news_;
  Route::Reply reply_;
  std::optional<Update> last_;
};

template <typename Update, typename Asked, typename Watch>
absl::Status Start(const Call& call, const Asked& asked, const Watch& watch, std::function<bool(const Update&)> is_news,
                   Route::Reply reply) {
  const double seconds = asked.has_wait() ? asked.wait() : kUsualWait;
  if (seconds < 0 || seconds > kLongestWait) return Invalid("wait is not from 0 to ", kLongestWait, " seconds.");
  return call.backend.library.feeds().Watch(
      call.pass, watch, std::make_shared<Poll<Update>>(call, seconds, std::move(is_news), std::move(reply)));
}

}  // namespace

absl::Status PollChanges(const Call& call, Route::Reply reply) {
  const auto& asked = call.as<v1::PollChangesRequest>();
  v1::WatchChangesRequest watch;
  *watch.mutable_filter() = asked.filter();
  const auto is_news = [starts = asked.filter().cursor() == "now"](const v1::WatchChangesResponse& update) {
    return starts || !update.page().changes().empty();
  };
  return Start<v1::WatchChangesResponse>(call, asked, watch, is_news, std::move(reply));
}

absl::Status PollLive(const Call& call, Route::Reply reply) {
  const auto& asked = call.as<v1::PollLiveRequest>();
  v1::WatchLiveRequest watch;
  watch.set_id(asked.id());
  const auto is_news = [had = asked.after()](const v1::WatchLiveResponse& update) {
    return update.info().version() != had;
  };
  return Start<v1::WatchLiveResponse>(call, asked, watch, is_news, std::move(reply));
}

}  // namespace keyreel::http
