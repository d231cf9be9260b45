// Unique names for nodes that a file names alike, or not at all.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace keyreel {

struct NodeToName {
  // May be empty.
  absl::string_view name;
  // Negative for a node at the top.
  int parent;
  bool joint;
  bool in_skin;
};

// One name for each node; `order` lists those that need one, parents first. Among equal names a skin's joint keeps
// its own and the others are qualified by their parent. A node without a name is named from its place.
std::vector<std::string> UniqueNodeNames(absl::Span<const NodeToName> nodes, absl::Span<const int> order);

}  // namespace keyreel
