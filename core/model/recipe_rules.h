// The rules that a cut's recipe keeps.
#pragma once

#include "absl/status/status.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

// Checks its form and size. Whether its steps can be done shows only when they are.
absl::Status ValidateRecipe(const v1::Recipe& recipe);

}  // namespace keyreel
