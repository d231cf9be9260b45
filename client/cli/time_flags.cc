#include "client/cli/time_flags.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cli/console.h"
#include "core/model/text.h"

namespace keyreel {

absl::StatusOr<absl::Duration> ParseSpan(absl::string_view flag, absl::string_view text, absl::Duration longest) {
  absl::Duration span;
  double number = 0;
  if (absl::SimpleAtod(text, &number)) {
    span = absl::Seconds(number);
  } else if (absl::SimpleAtod(absl::StripSuffix(text, "d"), &number)) {
    span = absl::Hours(24) * number;
  } else if (!absl::ParseDuration(text, &span)) {
    span = absl::ZeroDuration();
  }
  if (span > absl::ZeroDuration() && span <= longest) return span;
  return UsageError(absl::StrCat(flag, ": ", Quoted(text), " is not a time of up to ", longest / absl::Hours(24),
                                 "d, such as 90s, 30m or 2h."));
}

}  // namespace keyreel
