// What every transport tells of a call: a line in the log, and counts for Prometheus.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace keyreel {

struct CallRecord {
  // These two are the program's own words, and last as long as it runs.
  absl::string_view transport;
  absl::string_view method;
  absl::string_view user;
  absl::string_view peer;
  bool writes = false;
  absl::Duration time;
};

// Both are safe to call from many threads.
void RecordCall(const CallRecord& call, const absl::Status& status);
// In Prometheus's text format.
std::string CallMetrics();

}  // namespace keyreel
