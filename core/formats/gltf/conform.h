// glTF's rules for vertices, which real files often break.
#pragma once

#include "keyreel/v1/mesh.pb.h"

namespace keyreel::gltf {

// Whether each vertex's weights add up to 1 over different joints, normals and tangents have unit length, colours are
// from 0 to 1, and morphs move only what the vertices have. `geometry` is valid, but for negative weights.
bool Conforms(const v1::Geometry& geometry);

// Makes it so, and leaves alone every vertex that conforms already. Gives whether more than rounding was changed.
bool Conform(v1::Geometry& geometry);

}  // namespace keyreel::gltf
