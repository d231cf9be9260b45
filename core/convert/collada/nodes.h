// The nodes of a Collada scene.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "core/convert/collada/file.h"
#include "core/convert/scene.h"

namespace keyreel::convert::collada {

// One of the transforms that a node lists.
struct Step {
  enum class Kind { kTranslate, kRotate, kScale, kMatrix, kLookAt };

  Kind kind;
  std::string sid;
  std::vector<double> numbers;
};

// One use of a <node>, which <instance_node> can use many times.
struct Node {
  Element element;
  std::vector<Step> steps;
  // Its descendants are the nodes from the next one up to this.
  int end = 0;
};

// Sets the scene's unit, axes and nodes, and gives one Node for each of those.
absl::StatusOr<std::vector<Node>> ReadNodes(const File& file, Scene& scene, Job& job);

// The product of `steps`. Sets `sheared` if that has a shear, which is lost, and otherwise leaves it alone.
Transform Compose(absl::Span<const Step> steps, bool& sheared);

// From sixteen numbers, row by row.
glm::dmat4 RowMajor(const double* numbers);

}  // namespace keyreel::convert::collada
