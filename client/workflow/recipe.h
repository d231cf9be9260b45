// Making a cut from its take and its steps.
#pragma once

#include <string>

#include "client/workflow/changes.h"
#include "client/workflow/source_cache.h"
#include "core/edit/migration.h"

namespace keyreel {

// Fetches the take, and any skeleton that a step names, through `cache`. Errors name `label`.
absl::StatusOr<Changed> FollowRecipe(Session& session, const std::string& label, const v1::Recipe& recipe,
                                     SourceCache& cache);

// The step that carries a cut over `migration`. `skeleton` is the ID of the version that has its new joints.
v1::RecipeStep MigrationStep(const Migration& migration, const std::string& skeleton);

// Such as "trim from=12f" or "retarget to r15".
std::string StepWords(const v1::RecipeStep& step);

}  // namespace keyreel
