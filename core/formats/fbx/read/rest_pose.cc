#include "core/formats/fbx/read/rest_pose.h"

#include <cmath>
#include <optional>
#include <set>
#include <string>

#include "core/model/name_list.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/playback/world.h"

namespace keyreel::fbx_in {
namespace {

// Exporters compute bind matrices in single precision.
constexpr double kRounding = 2e-6;
constexpr double kFarthest = 1e15;

using Binds = std::vector<std::optional<glm::dmat4>>;

// Whether two places in the file's scene differ by no more than 0.01 cm, 0.01 degrees and rounding.
bool Agree(const glm::dmat4& a, const glm::dmat4& b, const Space& space) {
  constexpr double kMetres = 1e-4;
  constexpr double kRadians = glm::radians(0.01);
  for (int axis = 0; axis < 3; ++axis) {
    if (glm::distance(a[axis], b[axis]) > kRadians * glm::length(a[axis])) return false;
  }
  return glm::distance(a[3], b[3]) <= kMetres / std::abs(space.unit) + kRounding * glm::length(a[3]);
}

// Each Model's place in the file's scene when it was bound.
absl::StatusOr<Binds> ReadBinds(Objects& objects, const Hierarchy& hierarchy, const Space& space) {
  Binds binds(hierarchy.models.size());
  std::set<std::string> disputed;
  for (const FbxModel& model : hierarchy.models) {
    for (const FbxCluster& cluster : model.clusters) {
      std::optional<glm::dmat4>& bind = binds[cluster.model];
      if (!bind) bind = cluster.bone_to_scene;
      if (!Agree(*bind, cluster.bone_to_scene, space)) disputed.insert(hierarchy.models[cluster.model].joint);
    }
  }
  if (!disputed.empty()) {
    objects.Warn("its skins disagree on the bind pose of " + ListNames(disputed) +
                 ", so the first skin's is the rest pose. Each mesh still deforms as it did.");
  }
  Records& records = objects.records();
  for (const Object& pose : objects.all()) {
    if (!pose.Is("Pose") || pose.subtype != "BindPose") continue;
    for (const Record* entry : Children(pose.record)) {
      if (entry->name != "PoseNode") continue;
      const auto model = hierarchy.index.find(objects.Find(records.ValuesOf(Child(entry, "Node"))[0].integer));
      if (model == hierarchy.index.end() || binds[model->second]) continue;
      KEYREEL_ASSIGN_OR_RETURN(binds[model->second], ReadMatrix(records, *entry, "Matrix"));
    }
  }
  return binds;
}

bool IsUsable(const glm::dvec3& vector) { return glm::length(vector) < kFarthest; }

// The local transform that puts `joint` at `world`, less any shear. Nothing if it or its parent is flat.
std::optional<Transform> Place(const Joint& joint, const WorldTransform& parent, const glm::dmat4& world) {
  const WorldTransform frame = Attach(parent, {}, joint.scale_inheritance);
  if (glm::determinant(parent.basis) == 0 || glm::determinant(frame.basis) == 0) return std::nullopt;
  const glm::dvec3 translation = glm::inverse(parent.basis) * (glm::dvec3(world[3]) - parent.position);
  glm::dmat3 axes = glm::inverse(frame.unscaled_basis) * glm::dmat3(world);
  if (!(std::abs(glm::determinant(axes)) > 0)) return std::nullopt;
  // A matrix does not say which axes are mirrored, so the node does.
  glm::dvec3 scale;
  for (int axis = 0; axis < 3; ++axis) {
    scale[axis] = std::copysign(glm::length(axes[axis]), joint.rest.scale[axis] * frame.inherited_scale[axis]);
  }
  if (glm::determinant(axes) * scale.x * scale.y * scale.z < 0) scale.x = -scale.x;
  for (int axis = 0; axis < 3; ++axis) axes[axis] /= scale[axis];
  scale /= frame.inherited_scale;
  glm::dquat rotation = glm::normalize(glm::quat_cast(axes));
  if (!IsUsable(translation) || !IsUsable(scale) || !(glm::length(rotation) > 0.5)) return std::nullopt;

  Transform local = joint.rest;
  const double moved = glm::length(parent.basis * (translation - glm::dvec3(local.translation)));
  if (moved > kRounding * (1 + glm::length(glm::dvec3(world[3])))) local.translation = translation;
  if (glm::dot(rotation, Unit(local.rotation)) < 0) rotation = -rotation;
  if (AngleBetween(rotation, Unit(local.rotation)) > kRounding) local.rotation = rotation;
  if (glm::distance(scale, glm::dvec3(local.scale)) > kRounding * glm::length(scale)) local.scale = scale;
  return local;
}

}  // namespace

absl::StatusOr<Skeleton> ReadRestPose(Objects& objects, const Hierarchy& hierarchy, const Space& space) {
  KEYREEL_ASSIGN_OR_RETURN(const Binds binds, ReadBinds(objects, hierarchy, space));
  Skeleton skeleton = hierarchy.skeleton;
  std::vector<WorldTransform> world(skeleton.joints.size());
  const glm::dmat4 joint_to_model = glm::inverse(space.OfModel());
  for (size_t model = 0; model < binds.size(); ++model) {
    const int index = hierarchy.nodes[model].joint;
    if (index == Joint::kNoParent) continue;
    Joint& joint = skeleton.joints[index];
    const WorldTransform parent = joint.parent == Joint::kNoParent ? WorldTransform() : world[joint.parent];
    if (const std::optional<glm::dmat4>& bind = binds[model]) {
      joint.rest = Place(joint, parent, space.OfScene() * *bind * joint_to_model).value_or(joint.rest);
    }
    world[index] = Attach(parent, joint.rest, joint.scale_inheritance);
  }
  return skeleton;
}

}  // namespace keyreel::fbx_in
