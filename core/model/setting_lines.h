// Configuration files: lines of NAME = VALUE, and # comments.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel {

// Calls `apply` with each name, in lower case and with underscores for dashes, and its value. Errors start with `file`
// and the line.
absl::Status ReadSettingLines(absl::string_view file, absl::string_view text,
                              absl::FunctionRef<absl::Status(absl::string_view name, absl::string_view value)> apply);

// Reads true, on, yes or their opposites.
absl::StatusOr<bool> ParseSwitch(absl::string_view text);

}  // namespace keyreel
