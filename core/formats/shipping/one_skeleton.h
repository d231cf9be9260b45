// Bringing the clips of a folder onto one skeleton and one mesh.
#pragma once

#include <string>
#include <vector>

#include "core/formats/shipping/character.h"

namespace keyreel {

// `clips` are plain, and there is at least one. The document has them in order, each moving as it did. One that is of
// another character is left out, with a line in `failures`.
Document OnOneSkeleton(const std::vector<NamedBundle>& clips, std::vector<std::string>& failures, Warnings& warnings);

}  // namespace keyreel
