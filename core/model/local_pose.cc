#include "keyreel/model/local_pose.h"

#include <algorithm>

namespace keyreel {

LocalPose::LocalPose(size_t joints) : size_(joints), blocks_(stride() / kLanes * kPlanes) {
  std::fill(plane(kRw), plane(kPlanes), 1.0F);
}

LocalPose::LocalPose(absl::Span<const Transform> transforms) : LocalPose(transforms.size()) {
  for (size_t joint = 0; joint < size_; ++joint) Set(joint, transforms[joint]);
}

std::vector<Transform> LocalPose::ToTransforms() const {
  std::vector<Transform> transforms(size_);
  for (size_t joint = 0; joint < size_; ++joint) transforms[joint] = Get(joint);
  return transforms;
}

}  // namespace keyreel
