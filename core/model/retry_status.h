// The answers of a server that is there, and wants to be asked again.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace keyreel {

inline constexpr absl::string_view kStillCooking = "the server is still cooking it. Ask again.";

inline absl::Status StillCooking() { return absl::UnavailableError(kStillCooking); }

inline bool IsStillCooking(const absl::Status& status) {
  return absl::IsUnavailable(status) && absl::EndsWith(status.message(), kStillCooking);
}

inline constexpr absl::string_view kSlowDown = ". Wait, and ask again.";

// `limit` says which was reached.
inline absl::Status TooMany(absl::string_view limit) {
  return absl::ResourceExhaustedError(absl::StrCat(limit, kSlowDown));
}

inline bool IsTooMany(const absl::Status& status) {
  return absl::IsResourceExhausted(status) && absl::EndsWith(status.message(), kSlowDown);
}

// Ends the message of a server whose database or bucket is away.
inline constexpr absl::string_view kOutage = ". Try again soon.";

inline bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) && absl::EndsWith(status.message(), kOutage);
}

}  // namespace keyreel
