// The part of an FBX file that Assimp is shown.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "core/convert/job.h"

namespace keyreel::convert {

// A file of the same encoding with only the meshes, their deformers and their materials. Each Model is at the top, is
// named by its ID and has no properties, and each blend shape has normals. Assimp confuses nodes that share a name,
// aborts on some custom attributes, and drops shapes without normals.
absl::StatusOr<std::string> ExtractFbxMeshes(absl::string_view bytes, Job& job);

}  // namespace keyreel::convert
