// Content as files, and as plain messages.
#pragma once

#include "server/http/routes.h"

namespace keyreel::http {

absl::StatusOr<Response> GetContent(const Call& call);
// The same, if it needs neither the store nor a conversion.
std::optional<Response> GetKeptContent(const Call& call);

absl::StatusOr<Response> GetFolderContent(const Call& call);

absl::StatusOr<Response> GetData(const Call& call);

}  // namespace keyreel::http
