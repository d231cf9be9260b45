// How a skeleton branches.
#pragma once

#include <algorithm>
#include <vector>

#include "absl/strings/string_view.h"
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

// The last joint that both hang from or are; kNoParent if they are under different top joints.
inline int CommonAncestor(const Skeleton& skeleton, int a, int b) {
  while (a != b && std::min(a, b) != Joint::kNoParent) {
    int& later = a > b ? a : b;
    later = skeleton.joints[later].parent;
  }
  return std::min(a, b);
}

// Empty for a joint at the top.
inline absl::string_view ParentName(const Skeleton& skeleton, const Joint& joint) {
  return joint.parent == Joint::kNoParent ? absl::string_view() : skeleton.joints[joint.parent].name;
}

}  // namespace keyreel
