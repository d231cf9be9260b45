// The table of projects.
#pragma once

#include <cstdint>
#include <optional>

#include "keyreel/v1/project.pb.h"
#include "server/store/database.h"

namespace keyreel {

// Names are matched ignoring case.
absl::StatusOr<std::optional<int64_t>> FindProject(Transaction& transaction, absl::string_view name);
absl::StatusOr<int64_t> FindOrAddProject(Transaction& transaction, absl::string_view name);
absl::Status RenameProject(Transaction& transaction, int64_t project, absl::string_view name);

// Without its name. One that does not exist has the defaults.
absl::StatusOr<v1::Project> GetProjectSettings(Transaction& transaction, int64_t project);
absl::Status SetProjectSettings(Transaction& transaction, int64_t project, const v1::Project& settings);

}  // namespace keyreel
