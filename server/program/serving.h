#pragma once

#include "absl/status/status.h"
#include "server/program/config.h"

namespace keyreel {

// Until SIGTERM or SIGINT.
absl::Status Serve(const ServerConfig& config);

}  // namespace keyreel
