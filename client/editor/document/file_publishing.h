// Storing files without opening them. This calls the server, so it is for jobs.
#pragma once

#include <string>
#include <vector>

#include "client/editor/document/publishing.h"

namespace keyreel::editor {

// Stores all that these files and folders hold, as keyreel upload does: one under the request's name, or each of
// several under its own name in that folder. What fails is warned of. Gives a sentence that sums it up.
absl::StatusOr<std::string> PublishFiles(Session& session, const std::vector<std::string>& paths,
                                         const v1::ImportOptions& import, const PublishRequest& request);

}  // namespace keyreel::editor
