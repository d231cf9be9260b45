// Applying the words of `keyreel edit` to a source.
#pragma once

#include <vector>

#include "client/workflow/changes.h"
#include "client/workflow/edit_words.h"

namespace keyreel {

// In order. Its steps are those edits that say what to do to any motion, as a trim does and a new key does not.
absl::StatusOr<Changed> ApplyEdits(Session& session, const LoadedBundle& source, const std::vector<Edit>& edits);

}  // namespace keyreel
