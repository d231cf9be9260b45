// Cook, for a caller that has its own way to come by each cooked clip.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "keyreel/cook/cook.h"

namespace keyreel {

// Gives NOT_FOUND, listing those that there are, for an unknown platform.
absl::StatusOr<v1::Platform> FindPlatform(const v1::ProjectSettings& project, absl::string_view name);

// `digest` is that of a dependency, or empty for the bundle's own clip. Of the result, only `compressed` and the root
// joint are taken.
using ClipCooker = absl::FunctionRef<absl::StatusOr<Clip>(const std::string& digest, const Skeleton&, const Clip&)>;

// The clips of `bundle` need have no keys. `cook` is called for each, even after one has failed, and again for one
// that is both played and used as a base or a pose. The clip that it is given has the settings to plan by.
absl::StatusOr<Bundle> CookBundle(Bundle bundle, ClipCooker cook);

}  // namespace keyreel
