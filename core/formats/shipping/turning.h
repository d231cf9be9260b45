// Giving a character other axes.
#pragma once

#include <glm/mat3x3.hpp>

#include "core/formats/document.h"

namespace keyreel {

// The quarter turns about Y after which a humanoid faces +Z at rest. Any other skeleton gets the identity.
glm::mat3 TurnToFront(const Skeleton& skeleton);

// From Y up and facing +Z, to Z up and facing -Y.
glm::mat3 TurnToZUp();

// Turns the character, and the axes of each joint along with it, so that a root that had no rotation still has none.
// `turn` is made of quarter turns, so no key is rounded. The clips must have no layers.
absl::Status TurnAxes(const glm::mat3& turn, Document& document);

}  // namespace keyreel
