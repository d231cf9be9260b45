#pragma once

#include <filesystem>

#include "absl/status/status.h"

namespace keyreel::errand {

// Does the errand that is in `folder`. An error means that there is no report.
absl::Status Run(const std::filesystem::path& folder);

}  // namespace keyreel::errand
