// A scene's objects as a mesh on its skeleton.
#pragma once

#include <string>
#include <vector>

#include "core/convert/scene.h"

namespace keyreel::convert {

// What a scene's parts are called in its document.
struct Naming {
  // For each node. Its joint is Joint::kNoParent if it is none.
  std::vector<std::string> names;
  std::vector<int> joints;
  // For each object's shapes.
  std::vector<std::vector<std::string>> curves;
};

// From the vertices of a skinned part, which are in Keyreel's space, to the bone's joint.
glm::dmat4 InverseBind(const Scene& scene, const Bone& bone);

// Null if nothing is drawn.
absl::StatusOr<MeshPtr> BuildMesh(const Scene& scene, const Naming& naming, const Skeleton& skeleton, Job& job);

}  // namespace keyreel::convert
