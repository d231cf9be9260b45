// A file's nodes as a skeleton.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/gltf/input.h"
#include "keyreel/model/skeleton.h"

namespace keyreel::gltf {

struct Node {
  static constexpr int kNone = -1;

  int parent = kNone;
  // The joint that it is or, for a helper that Keyreel wrote, that it sits on.
  int joint = kNone;
  // Unique among the nodes that are read.
  std::string name;
  Transform local;
  // One for each of its mesh's morph targets: the shape's name, and that of the curve which drives it on this node.
  std::vector<std::string> morphs;
  std::vector<std::string> curves;
};

struct Hierarchy {
  // One for each of the file's nodes.
  std::vector<Node> nodes;
  // The nodes that are read, parents first.
  std::vector<int> order;
  // Its rest pose is the one that the nodes hold.
  Skeleton skeleton;
};

// Refuses cycles, and nodes with two parents.
absl::StatusOr<Hierarchy> ReadHierarchy(Input& input);

}  // namespace keyreel::gltf
