// The sizes of a skeleton's branches.
#pragma once

#include <vector>

#include "keyreel/model/skeleton.h"

namespace keyreel {

// For each joint, how many are in its branch.
inline std::vector<int> BranchSizes(const Skeleton& skeleton) {
  std::vector<int> sizes(skeleton.joints.size(), 1);
  for (size_t joint = sizes.size(); joint-- > 0;) {
    const int parent = skeleton.joints[joint].parent;
    if (parent != Joint::kNoParent) sizes[parent] += sizes[joint];
  }
  return sizes;
}

}  // namespace keyreel
