// Blend shapes' weights and custom attributes, as a clip's curves and attributes.
#pragma once

#include "core/formats/fbx/read/hierarchy.h"
#include "core/formats/fbx/read/take.h"
#include "keyreel/model/clip.h"

namespace keyreel::fbx_in {

// Also warns of any property that `take` changes and that neither this nor AddJointTracks carries.
absl::Status AddCurvesAndAttributes(Objects& objects, const Hierarchy& hierarchy, const Take& take, Clip& clip);

}  // namespace keyreel::fbx_in
