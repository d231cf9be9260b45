#pragma once

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace keyreel {

// The token in the value of an Authorization header.
inline std::string BearerToken(absl::string_view value) {
  constexpr absl::string_view kScheme = "bearer ";
  if (absl::StartsWithIgnoreCase(value, kScheme)) value.remove_prefix(kScheme.size());
  return std::string(absl::StripAsciiWhitespace(value));
}

}  // namespace keyreel
