#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace keyreel {

// Reads the value of `flag`, such as 90, 90s, 30m, 8h or 7d. Anything but a time above 0 and up to `longest` is a usage
// error.
absl::StatusOr<absl::Duration> ParseSpan(absl::string_view flag, absl::string_view text, absl::Duration longest);

}  // namespace keyreel
