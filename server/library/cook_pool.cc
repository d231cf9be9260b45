#include "server/library/cook_pool.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/time/clock.h"
#include "core/model/retry_status.h"
#include "core/platform/process.h"

namespace keyreel {
namespace {

constexpr size_t kLongestQueue = 8192;
// A quarter of the server's threads.
constexpr int kMostWaiting = 32;
constexpr absl::Duration kKeptFor = absl::Minutes(1);
constexpr uint64_t kMostKeptBytes = uint64_t{256} << 20;

}  // namespace

struct CookPool::Job {
  std::string recipe;
  Work work;
  std::optional<absl::StatusOr<CookRow>> result;
  absl::Time finish_time;

  uint64_t bytes() const { return result->ok() ? (*result)->stream->size() : 0; }
};

CookPool::~CookPool() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  queued_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::shared_ptr<CookPool::Job> CookPool::Start(const std::string& recipe, const std::function<Work()>& prepare) {
  std::unique_lock lock(mutex_);
  if (const auto known = jobs_.find(recipe); known != jobs_.end()) return known->second;
  if (queue_.size() >= kLongestQueue) return nullptr;
  auto job = std::make_shared<Job>(Job{recipe, prepare()});
  jobs_[recipe] = job;
  queue_.push_back(job);
  if (threads_.size() < std::max(std::thread::hardware_concurrency(), 1U)) threads_.emplace_back([this] { Run(); });
  queued_.notify_one();
  return job;
}

absl::StatusOr<CookRow> CookPool::Await(const std::shared_ptr<Job>& job, absl::Time deadline) {
  if (!job) return StillCooking();
  std::unique_lock lock(mutex_);
  if (!job->result && waiting_ < kMostWaiting) {
    ++waiting_;
    done_.wait_for(lock, absl::ToChronoNanoseconds(deadline - absl::Now()), [&] { return job->result.has_value(); });
    --waiting_;
  }
  return job->result.value_or(StillCooking());
}

void CookPool::Sweep() { Forget(std::unique_lock(mutex_)); }

void CookPool::Forget(const std::unique_lock<std::mutex>& /*held*/) {
  while (!finished_.empty() && ((finished_bytes_ > kMostKeptBytes && finished_.size() > 1) ||
                                finished_.front()->finish_time + kKeptFor < absl::Now())) {
    finished_bytes_ -= finished_.front()->bytes();
    jobs_.erase(finished_.front()->recipe);
    finished_.pop_front();
  }
}

void CookPool::Run() {
  LowerThreadPriority();
  std::unique_lock lock(mutex_);
  for (;;) {
    queued_.wait(lock, [this] { return closed_ || !queue_.empty(); });
    if (closed_) return;
    const std::shared_ptr<Job> job = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    absl::StatusOr<CookRow> result;
    try {
      result = std::exchange(job->work, nullptr)();
    } catch (const std::bad_alloc&) {
      result = absl::ResourceExhaustedError("the server has too little memory to cook it. Split the clip.");
    }
    lock.lock();
    job->result = std::move(result);
    job->finish_time = absl::Now();
    done_.notify_all();
    // What may pass, such as a blob that expired, is not remembered.
    if (absl::IsUnavailable(job->result->status())) {
      jobs_.erase(job->recipe);
      continue;
    }
    finished_bytes_ += finished_.emplace_back(job)->bytes();
    Forget(lock);
  }
}

}  // namespace keyreel
