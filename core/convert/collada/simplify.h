// The part of a Collada file that Assimp is shown.
#pragma once

#include <string>
#include <vector>

#include "core/convert/collada/controllers.h"

namespace keyreel::convert::collada {

// Assimp's node for an object, and for each of its shapes. No joint has such a name, so bones keep the skin's own.
std::string StandIn(size_t object);
std::string StandIn(size_t object, size_t shape);

// Leaves only geometry, plain skins and materials, in a flat scene of stand-ins, so nothing more can be read from the
// file. Assimp fails on any file with a morph, and finds joints by their first match anywhere.
absl::Status Simplify(const File& file, const std::vector<Object>& objects, Job& job);

}  // namespace keyreel::convert::collada
