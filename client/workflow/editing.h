// Editing a source, and telling what came of it.
#pragma once

#include <vector>

#include "client/workflow/changes.h"
#include "client/workflow/edit_words.h"

namespace keyreel {

// In order. Its steps are those edits that say what to do to any motion, as a trim does and a new key does not.
absl::StatusOr<Changed> ApplyEdits(Session& session, const LoadedBundle& source, const std::vector<Edit>& edits);

// Warns if a change gave root motion to a root that does not stay level. `remedy` is what adds one that does.
void WarnOfTiltingRoot(Session& session, const std::string& label, const Bundle& before, const Bundle& after,
                       absl::string_view remedy);

}  // namespace keyreel
