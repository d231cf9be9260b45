// The rules that a blueprint's graph keeps on its own.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

// The names of the nodes that feed it, in the order of its fields or states. A conduit has none.
std::vector<absl::string_view> InputsOf(const v1::Node& node);

// The index of every node, each after all that feed it. Refuses a cycle, and an input that is no node.
absl::StatusOr<std::vector<int>> OrderNodes(const v1::Blueprint& blueprint);

// An error about one node starts with: node "NAME":
absl::Status ValidateBlueprint(const v1::Blueprint& blueprint, const JointIndex& joints);

}  // namespace keyreel
