#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "keyreel/sdk/options.h"

namespace keyreel {

// One call of the SDK, which may take many attempts. It refers to its arguments.
class Call {
 public:
  Call(const ClientOptions& client, const CallOptions& options);

  absl::Time deadline() const { return deadline_; }
  const std::stop_token& stop() const { return options_.stop; }

  // Repeats `attempt`, which must be safe to repeat, while it gives UNAVAILABLE or meets a limit, and patience lasts.
  absl::Status Retry(absl::FunctionRef<absl::Status()> attempt);

  // The server has answered, so the next failure gets full patience.
  void NoteAnswer() { give_up_ = absl::InfiniteFuture(); }

  void Report(const Progress& progress) const {
    if (options_.progress) options_.progress(progress);
  }

 private:
  // Says which server an error of the connection is about, and the way out.
  absl::Status Explain(const absl::Status& status) const;

  const ClientOptions& client_;
  const CallOptions& options_;
  absl::Time deadline_;
  absl::Time give_up_ = absl::InfiniteFuture();
};

}  // namespace keyreel
