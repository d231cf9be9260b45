// Putting a new joint into a skeleton.
#pragma once

#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "absl/status/status.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Puts a joint between `children` and the parent that they share, in the parent's axes and resting at `position` in the
// world. They must inherit scale in one way, and it is retargeted and mirrored as the first is. They stay where they
// are at rest and in every saved pose. Their tracks in the bundle's clip are left for the caller to mend.
absl::Status InsertParent(const std::vector<int>& children, const std::string& name, const glm::dvec3& position,
                          Bundle& bundle);

}  // namespace keyreel
