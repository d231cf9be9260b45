// The structure of a glTF file, checked and typed.
#pragma once

#include <tiny_gltf.h>

#include "absl/status/statusor.h"
#include "core/formats/gltf/json.h"

namespace keyreel::gltf {

// Gives the scenes, nodes, skins, meshes, animations, accessors and buffer views, item for item as in `json`, and
// without their extras and extensions. Every index in them is in range, or -1 where it is optional and absent.
// Buffers, images and materials are left to the caller, so tinygltf opens no file, decodes no image and copies no data.
// Without `geometry`, primitives have no indices.
absl::StatusOr<tinygltf::Model> ParseStructure(const Json& json, bool geometry);

}  // namespace keyreel::gltf
