#include "core/cook/posed_rig.h"

#include <algorithm>

namespace keyreel {
namespace {

// Where scale has flattened a basis, the rotation stands in for it.
glm::mat3 UnitAxes(const glm::dmat3& basis, const glm::dquat& rotation) {
  glm::dmat3 axes;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = glm::length(basis[axis]);
    if (!(length > 1e-30)) return glm::mat3_cast(rotation);
    axes[axis] = basis[axis] / length;
  }
  return axes;
}

}  // namespace

PosedRig::PosedRig(const Skeleton& skeleton, float shell, bool scaled)
    : skeleton_(skeleton), shell_(shell), joints_(skeleton.joints.size()), world_(scaled ? joints_.size() : 0) {}

void PosedRig::Pose(absl::Span<const Transform> pose) {
  if (!world_.empty()) return PoseScaled(pose);
  for (size_t index = 0; index < joints_.size(); ++index) {
    PosedJoint& joint = joints_[index];
    const int parent = skeleton_.joints[index].parent;
    if (parent != Joint::kNoParent) joint.slides = joint.parent_axes = joints_[parent].axes;
    joint.offset = joint.slides * pose[index].translation;
    joint.axes = joint.slides * glm::mat3_cast(pose[index].rotation);
  }
}

void PosedRig::PoseScaled(absl::Span<const Transform> pose) {
  LocalToWorld(skeleton_, pose, absl::MakeSpan(world_));
  for (size_t index = 0; index < joints_.size(); ++index) {
    PosedJoint& joint = joints_[index];
    joint.axes = UnitAxes(world_[index].basis, world_[index].rotation);
    const Joint& bone = skeleton_.joints[index];
    if (bone.parent == Joint::kNoParent) continue;
    const WorldTransform& parent = world_[bone.parent];
    joint.offset = world_[index].position - parent.position;
    joint.slides = parent.basis;
    joint.parent_axes = bone.scale_inheritance == v1::SCALE_INHERITANCE_UNSPECIFIED
                            ? joints_[bone.parent].axes
                            : UnitAxes(parent.unscaled_basis, parent.rotation);
    if (glm::determinant(joint.parent_axes) < 0) joint.parent_axes = -joint.parent_axes;
  }
}

void PosedRig::Weigh(const std::vector<bool>& free) {
  // A joint's origin counts for more than its shell, as the errors of everything below it add to its own.
  constexpr float kOriginWeight = 2;
  for (PosedJoint& joint : joints_) joint.load = {.weight = 1, .spread = glm::mat3(shell_ * shell_ / 2)};
  for (size_t index = joints_.size(); index-- > 0;) {
    const int parent = skeleton_.joints[index].parent;
    if (parent == Joint::kNoParent) continue;
    const Load& own = joints_[index].load;
    const glm::vec3& offset = joints_[index].offset;
    Load& sum = joints_[parent].load;
    const float weight = free[index] ? kOriginWeight : own.weight;
    const glm::vec3 moment = free[index] ? weight * offset : weight * offset + own.moment;
    sum.weight += weight;
    sum.moment += moment;
    sum.spread += glm::outerProduct(moment, offset);
    if (!free[index]) sum.spread += own.spread + glm::outerProduct(offset, own.moment);
  }
}

}  // namespace keyreel
