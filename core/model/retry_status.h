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

inline constexpr absl::string_view kOutage = ". Try again soon.";

// `thing` is what a store is kept in, such as "its database".
inline absl::Status Outage(absl::string_view thing, absl::string_view cause) {
  return absl::UnavailableError(absl::StrCat("the server cannot use ", thing, " (", cause, ")", kOutage));
}

inline bool IsOutage(const absl::Status& status) {
  return absl::IsUnavailable(status) && absl::EndsWith(status.message(), kOutage);
}

}  // namespace keyreel
