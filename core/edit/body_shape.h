// The parts of a humanoid whose joints' names tell nothing.
#pragma once

#include <optional>

#include "core/edit/body.h"

namespace keyreel::humanoid {

// By the rest pose alone, without fingers. Nothing if `named`, which GuessBody gave, has legs, or unless it stands
// upright on two legs, with two arms and a head. Its toes show its front, which is +Z if it has none.
std::optional<Body> GuessBodyByShape(const Skeleton& skeleton, const Body& named);

}  // namespace keyreel::humanoid
