// The error for a database or bucket that is away. IsOutage tells it from others, in a client too.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "core/model/retry_status.h"

namespace keyreel {

inline constexpr absl::string_view kOutageCausePayload = "keyreel/outage-cause";

// `thing` is what a store is kept in, such as "its database".
inline absl::Status Outage(absl::string_view thing, absl::string_view cause) {
  absl::Status status =
      absl::UnavailableError(absl::StrCat("the server cannot use ", thing, " (", cause, ")", kOutage));
  status.SetPayload(kOutageCausePayload, absl::Cord(cause));
  return status;
}

// Nothing unless `status` is as Outage gave it.
inline std::optional<std::string> CauseOfOutage(const absl::Status& status) {
  const auto cause = status.GetPayload(kOutageCausePayload);
  return cause ? std::optional(std::string(*cause)) : std::nullopt;
}

}  // namespace keyreel
