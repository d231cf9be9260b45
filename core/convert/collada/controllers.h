// What the nodes of a Collada scene hold: geometry, with its skin and morphs.
#pragma once

#include <vector>

#include "core/convert/collada/nodes.h"

namespace keyreel::convert::collada {

// Where a SceneObject is in the file.
struct Object {
  // An <instance_geometry> or <instance_controller>.
  Element instance;
  Element geometry;
  // A <controller>, or empty.
  Element skin;
  // The geometry of each shape, and the <source> of their weights.
  std::vector<Element> targets;
  Element weights;
};

// Sets the scene's objects, all but their meshes, and gives one Object for each.
absl::StatusOr<std::vector<Object>> ReadObjects(const File& file, const std::vector<Node>& nodes, Scene& scene,
                                                Job& job);

}  // namespace keyreel::convert::collada
