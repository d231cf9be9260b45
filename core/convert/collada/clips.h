// A Collada file's animation. Assimp would make every key linear, and splits or joins clips by their lengths.
#pragma once

#include <vector>

#include "core/convert/collada/controllers.h"

namespace keyreel::convert::collada {

// Sets the scene's clips: one for each <animation_clip>, and then any for the channels that are in none.
absl::Status ReadClips(const File& file, const std::vector<Node>& nodes, const std::vector<Object>& objects,
                       Scene& scene, Job& job);

}  // namespace keyreel::convert::collada
