// Moving a source's clip to the skeleton of another.
#pragma once

#include <string>

#include "client/workflow/changes.h"
#include "client/workflow/source_cache.h"
#include "keyreel/edit/retarget.h"

namespace keyreel {

absl::StatusOr<JointMap> ReadJointMap(const std::string& path);

bool PairsAnything(const JointMap& map);

// The skeleton and mesh of r6, r15 or a source, however many clips that has.
absl::StatusOr<LoadedBundle> LoadCharacter(Session& session, const std::string& text, const v1::ImportOptions& options,
                                           SourceCache& cache);

// Without a `map`, it goes by the target's retarget_modes or else by a guess. Errors name `label`.
absl::StatusOr<Changed> RetargetTo(Session& session, const std::string& label, const LoadedBundle& source,
                                   const LoadedBundle& target, const std::optional<JointMap>& map);

}  // namespace keyreel
