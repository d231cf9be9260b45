#include "client/workflow/session.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace keyreel {
namespace {

constexpr absl::string_view kUsagePayload = "keyreel/usage";

}  // namespace

absl::Status UsageError(absl::string_view message) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kUsagePayload, absl::Cord());
  return status;
}

bool IsUsageError(const absl::Status& status) { return status.GetPayload(kUsagePayload).has_value(); }

void Session::WarnAll(const std::vector<std::string>& messages, absl::string_view thing) {
  for (const std::string& message : messages) Warn(absl::StrCat(thing, thing.empty() ? "" : ": ", message));
}

}  // namespace keyreel
