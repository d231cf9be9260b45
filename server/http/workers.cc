#include "server/http/workers.h"

#include <utility>

namespace keyreel::http {

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::Run(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(work));
  if (waiting_.size() > idle_) {
    threads_.emplace_back([this] { Serve(); });
    ++idle_;
  }
  wake_.notify_one();
}

void Workers::Serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    wake_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    --idle_;
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    ++idle_;
  }
}

}  // namespace keyreel::http
