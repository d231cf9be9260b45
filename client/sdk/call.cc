#include "client/sdk/call.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "core/model/retry_status.h"
#include "core/platform/pause.h"

namespace keyreel {
namespace {

constexpr absl::Duration kFirstPause = absl::Milliseconds(50);
constexpr absl::Duration kLongestPause = absl::Seconds(1);

bool IsTlsFailure(absl::string_view message) {
  return absl::StrContains(message, "Ssl handshake") || absl::StrContains(message, "Handshake read failed");
}

// gRPC ends a long chain of causes with the one that means something.
absl::string_view Cause(absl::string_view message) {
  if (absl::StrContains(message, "DNS resolution failed")) return "its name is unknown";
  const size_t last = message.rfind(": ");
  return absl::StripSuffix(last == absl::string_view::npos ? message : message.substr(last + 2), ".");
}

}  // namespace

Call::Call(const ClientOptions& client, const CallOptions& options)
    : client_(client), options_(options), deadline_(absl::Now() + options.timeout) {}

absl::Status Call::Retry(absl::FunctionRef<absl::Status()> attempt) {
  // Each server gets a try, however long the others took to fail.
  auto untried = std::count(client_.server.begin(), client_.server.end(), ',');
  for (absl::Duration pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    if (stop().stop_requested()) return Explain(absl::CancelledError());
    if (absl::Now() >= deadline_) return Explain(absl::DeadlineExceededError(""));
    const absl::Status status = attempt();
    if (!absl::IsUnavailable(status) && !IsTooMany(status)) return Explain(status);
    const absl::Time now = absl::Now();
    if (IsStillCooking(status)) NoteAnswer();
    give_up_ = std::min(give_up_, now + client_.patience);
    if (untried-- <= 0 && now >= give_up_ && !IsStillCooking(status)) return Explain(status);
    Pause(std::min({pause, std::max(give_up_ - now, kFirstPause), deadline_ - now}), stop());
  }
}

absl::Status Call::Explain(const absl::Status& status) const {
  if (IsOutage(status)) return status;
  if (absl::IsUnavailable(status) && IsTlsFailure(status.message())) {
    return absl::UnavailableError(
        absl::StrCat("cannot make a TLS connection to ", client_.server,
                     ". Give keyreel login the server's --certificate, or --tls off if it has none."));
  }
  if (absl::IsUnavailable(status) && absl::StrContains(status.message(), "not in peer certificate")) {
    return absl::UnavailableError(absl::StrCat("the certificate of ", client_.server,
                                               " is for another name. Use one that the server was set up with."));
  }
  if (absl::IsUnavailable(status)) {
    return absl::UnavailableError(absl::StrCat("cannot reach the server at ", client_.server, " (",
                                               Cause(status.message()),
                                               "). Check the address, and that keyreel-server is running there. If it "
                                               "uses TLS, run keyreel login with its --certificate."));
  }
  if (absl::IsDeadlineExceeded(status)) {
    return absl::DeadlineExceededError(absl::StrCat("the server at ", client_.server, " did not finish within ",
                                                    absl::FormatDuration(options_.timeout), ". Allow more time."));
  }
  return absl::IsCancelled(status) ? absl::CancelledError("the call was stopped.") : status;
}

}  // namespace keyreel
