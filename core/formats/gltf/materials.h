// Materials, textures and images, both ways.
#pragma once

#include "absl/status/status.h"
#include "core/formats/gltf/input.h"
#include "core/formats/gltf/output.h"
#include "keyreel/v1/mesh.pb.h"

namespace keyreel::gltf {

// Adds every material, at its own index, and the images that they use. An image that is missing is only a warning.
absl::Status ReadMaterials(Input& input, v1::Mesh& mesh);

// Writes every material, at its own index. `mesh` must last until the output is finished.
void WriteMaterials(const v1::Mesh& mesh, Output& output);

// How many sets of texture coordinates the written material needs.
size_t UvSetsNeeded(const v1::Material& material);

}  // namespace keyreel::gltf
