// A take's motion of the joints, as tracks.
#pragma once

#include "core/formats/fbx/read/hierarchy.h"
#include "core/formats/fbx/read/take.h"
#include "keyreel/model/clip.h"

namespace keyreel::fbx_in {

// Adds a track for each channel that `take` keys, or holds away from its place in `rest`. Together they keep every
// joint within 0.01 cm of where the file has it, at any time.
absl::Status AddJointTracks(Objects& objects, const Hierarchy& hierarchy, const Space& space, const Skeleton& rest,
                            const Take& take, Clip& clip);

}  // namespace keyreel::fbx_in
