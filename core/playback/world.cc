#include "keyreel/playback/world.h"

#include "core/playback/rotation.h"

namespace keyreel {
namespace {

template <typename LocalOf>
void AttachAll(const Skeleton& skeleton, absl::Span<WorldTransform> world, const LocalOf& local_of) {
  const WorldTransform origin;
  for (size_t index = 0; index < skeleton.joints.size(); ++index) {
    const Joint& joint = skeleton.joints[index];
    const WorldTransform& parent = joint.parent == Joint::kNoParent ? origin : world[joint.parent];
    world[index] = Attach(parent, local_of(index), joint.scale_inheritance);
  }
}

}  // namespace

glm::dmat4 WorldTransform::Matrix() const {
  glm::dmat4 matrix(basis);
  matrix[3] = glm::dvec4(position, 1.0);
  return matrix;
}

WorldTransform Attach(const WorldTransform& parent, const Transform& local, v1::ScaleInheritance inheritance) {
  const glm::dquat rotation = Unit(local.rotation);
  WorldTransform world;
  world.position = parent.position + parent.basis * glm::dvec3(local.translation);
  world.rotation = glm::normalize(parent.rotation * rotation);
  // The plain product takes the parent's scale before the joint's rotation; the other modes take theirs after it.
  const bool plain = inheritance == v1::SCALE_INHERITANCE_UNSPECIFIED;
  world.unscaled_basis = (plain ? parent.basis : parent.unscaled_basis) * glm::mat3_cast(rotation);
  if (inheritance == v1::SCALE_INHERITANCE_COMPONENTWISE) world.inherited_scale = parent.own_scale;
  if (inheritance == v1::SCALE_INHERITANCE_IGNORE_PARENT) world.inherited_scale = parent.inherited_scale;
  world.own_scale = world.inherited_scale * glm::dvec3(local.scale);
  for (int axis = 0; axis < 3; ++axis) world.basis[axis] = world.unscaled_basis[axis] * world.own_scale[axis];
  return world;
}

void LocalToWorld(const Skeleton& skeleton, absl::Span<const Transform> local, absl::Span<WorldTransform> world) {
  AttachAll(skeleton, world, [&](size_t joint) { return local[joint]; });
}

void LocalToWorld(const Skeleton& skeleton, const LocalPose& local, absl::Span<WorldTransform> world) {
  AttachAll(skeleton, world, [&](size_t joint) { return local.Get(joint); });
}

}  // namespace keyreel
