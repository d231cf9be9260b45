#include "server/log/calls.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/model/retry_status.h"
#include "core/model/text.h"
#include "server/log/log.h"

namespace keyreel {
namespace {

constexpr size_t kMaxErrorBytes = 2400;
// In seconds.
constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0};

struct Counts {
  std::map<absl::StatusCode, uint64_t> by_code;
  // The last is for what took longer than every bound.
  std::array<uint64_t, kBounds.size() + 1> by_time{};
  double seconds = 0;
};

struct Tally {
  std::mutex mutex;
  // By transport and method.
  std::map<std::pair<absl::string_view, absl::string_view>, Counts> counts;
};

Tally& TheTally() {
  static Tally tally;
  return tally;
}

LogLevel LevelOf(const CallRecord& call, const absl::Status& status) {
  if (IsTooMany(status) || absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status))
    return LogLevel::kWarning;
  if (absl::IsDataLoss(status) || absl::IsInternal(status) || absl::IsResourceExhausted(status))
    return LogLevel::kError;
  return call.writes ? LogLevel::kInfo : LogLevel::kDebug;
}

}  // namespace

void RecordCall(const CallRecord& call, const absl::Status& status) {
  if (const LogLevel level = LevelOf(call, status); Logs(level)) {
    // Only the server's own faults are told in full: other errors repeat what the client sent, which may be a secret.
    const std::string error = level == LogLevel::kError ? Shortened(status.message(), kMaxErrorBytes) : "";
    Log(level, "call",
        {{"method", call.method},
         {"user", call.user},
         {"peer", call.peer},
         {"code", absl::StatusCodeToString(status.code())},
         {"ms", absl::ToInt64Milliseconds(call.time)},
         {"error", error}});
  }
  const double seconds = absl::ToDoubleSeconds(call.time);
  Tally& tally = TheTally();
  const std::lock_guard lock(tally.mutex);
  Counts& counts = tally.counts[{call.transport, call.method}];
  ++counts.by_code[status.code()];
  ++counts.by_time[std::lower_bound(kBounds.begin(), kBounds.end(), seconds) - kBounds.begin()];
  counts.seconds += seconds;
}

std::string CallMetrics() {
  std::string calls = "# HELP keyreel_calls_total Calls that have ended.\n# TYPE keyreel_calls_total counter\n";
  std::string times = "# HELP keyreel_call_seconds How long they took.\n# TYPE keyreel_call_seconds histogram\n";
  Tally& tally = TheTally();
  const std::lock_guard lock(tally.mutex);
  for (const auto& [key, counts] : tally.counts) {
    const std::string labels = absl::StrCat("{transport=\"", key.first, "\",method=\"", key.second, "\"");
    for (const auto& [code, count] : counts.by_code) {
      absl::StrAppend(&calls, "keyreel_calls_total", labels, ",code=\"", absl::StatusCodeToString(code), "\"} ", count,
                      "\n");
    }
    uint64_t total = 0;
    for (size_t index = 0; index < counts.by_time.size(); ++index) {
      total += counts.by_time[index];
      const std::string bound = index < kBounds.size() ? absl::StrCat(kBounds[index]) : "+Inf";
      absl::StrAppend(&times, "keyreel_call_seconds_bucket", labels, ",le=\"", bound, "\"} ", total, "\n");
    }
    absl::StrAppend(&times, "keyreel_call_seconds_sum", labels, "} ", std::to_string(counts.seconds), "\n");
    absl::StrAppend(&times, "keyreel_call_seconds_count", labels, "} ", total, "\n");
  }
  return calls + times;
}

}  // namespace keyreel
