#include "core/formats/gltf/bind_pose.h"

#include <algorithm>
#include <optional>

#include <glm/gtc/type_ptr.hpp>

#include "core/formats/gltf/accessors.h"
#include "core/formats/gltf/matrices.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

// Relative. Exporters invert in single precision, and some print six digits.
constexpr double kRounding = 5e-5;

struct Binding {
  int joint;
  glm::dmat4 inverse_bind;
};

using BindMatrices = std::vector<std::optional<glm::dmat4>>;

double SizeOf(const glm::dmat4& matrix) { return std::cbrt(std::abs(glm::determinant(matrix))); }

// Inverse bind matrices start from the vertices' space, and a file does not say where that is in the world. Exporters
// use the world itself, the mesh's node or the armature's, so this takes the one that moves the top joint least.
glm::dmat4 ChooseVertexSpace(const Binding& top, const glm::dmat4& held, const std::vector<glm::dmat4>& candidates) {
  // Quantised meshes fold a scale into the matrices. Then nothing fits, and the top joint stays where it is held.
  glm::dmat4 best = held * top.inverse_bind;
  double least = HUGE_VAL;
  for (const glm::dmat4& space : candidates) {
    const glm::dmat4 bound = space * glm::inverse(top.inverse_bind);
    if (!(std::abs(SizeOf(bound) / SizeOf(held) - 1) < 0.01)) continue;
    const double away = glm::distance(bound[3], held[3]);
    double error = 0.1 * away / (1 + away);
    for (int axis = 0; axis < 3; ++axis) error += glm::distance(bound[axis], held[axis]) / SizeOf(held);
    if (error < least - kRounding) {
      least = error;
      best = space;
    }
  }
  return best;
}

absl::StatusOr<std::vector<Binding>> ReadBindings(Input& input, const Hierarchy& hierarchy, size_t skin) {
  std::vector<Binding> bindings;
  if (input.model().skins[skin].inverseBindMatrices < 0) return bindings;
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<float> numbers, ReadInverseBindMatrices(input, skin));
  const std::vector<int>& joints = input.model().skins[skin].joints;
  for (size_t at = 0; at < joints.size(); ++at) {
    const glm::dmat4 matrix(glm::make_mat4(&numbers[16 * at]));
    if (IsUsable(matrix)) bindings.push_back({hierarchy.nodes[joints[at]].joint, matrix});
  }
  return bindings;
}

// Each joint's world matrix when it was bound. The first skin that has a joint decides.
absl::StatusOr<BindMatrices> FindBindMatrices(Input& input, const Hierarchy& hierarchy) {
  const std::vector<Joint>& joints = hierarchy.skeleton.joints;
  std::vector<glm::dmat4> held(joints.size());
  std::vector<glm::dmat4> node_world(hierarchy.nodes.size());
  std::vector<glm::dmat4> mesh_world(input.model().skins.size(), glm::dmat4(1));
  for (const int index : hierarchy.order) {
    const Node& node = hierarchy.nodes[index];
    node_world[index] = (node.parent == Node::kNone ? glm::dmat4(1) : node_world[node.parent]) * ToMatrix(node.local);
    if (node.joint != Node::kNone) held[node.joint] = node_world[index];
    if (const int skin = input.model().nodes[index].skin; skin >= 0) mesh_world[skin] = node_world[index];
  }
  BindMatrices bound(joints.size());
  for (size_t skin = 0; skin < mesh_world.size(); ++skin) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Binding> bindings, ReadBindings(input, hierarchy, skin));
    if (bindings.empty()) continue;
    const Binding& top = *std::min_element(bindings.begin(), bindings.end(), [&](const Binding& a, const Binding& b) {
      return std::pair(!bound[a.joint], a.joint) < std::pair(!bound[b.joint], b.joint);
    });
    const int parent = joints[top.joint].parent;
    const glm::dmat4 armature = parent == Joint::kNoParent ? glm::dmat4(1) : held[parent];
    const glm::dmat4 space = bound[top.joint]
                                 ? *bound[top.joint] * top.inverse_bind
                                 : ChooseVertexSpace(top, held[top.joint], {glm::dmat4(1), mesh_world[skin], armature});
    for (const Binding& binding : bindings) {
      if (!bound[binding.joint]) bound[binding.joint] = space * glm::inverse(binding.inverse_bind);
    }
  }
  return bound;
}

// `reach` is the distance in the parent's space that rounding is relative to.
void TakeWhatDiffers(const Transform& bound, double reach, Transform& rest) {
  if (glm::distance(bound.translation, rest.translation) > kRounding * reach) rest.translation = bound.translation;
  const glm::dquat own = glm::normalize(glm::dquat(rest.rotation));
  const glm::dquat other(bound.rotation);
  if (std::min(glm::length(own - other), glm::length(own + other)) > kRounding) rest.rotation = bound.rotation;
  if (glm::distance(bound.scale, rest.scale) > kRounding * glm::length(bound.scale)) rest.scale = bound.scale;
}

}  // namespace

absl::StatusOr<std::vector<float>> ReadInverseBindMatrices(Input& input, size_t skin) {
  const tinygltf::Skin& it = input.model().skins[skin];
  const size_t count = 16 * it.joints.size();
  std::vector<float> numbers;
  if (it.inverseBindMatrices < 0) {
    for (size_t at = 0; at < count; ++at) numbers.push_back(at % 16 % 5 == 0 ? 1 : 0);
    return numbers;
  }
  const std::string what = absl::StrCat("skin ", skin);
  KEYREEL_ASSIGN_OR_RETURN(numbers, About(what, ReadFloats(input, it.inverseBindMatrices, 16)));
  if (numbers.size() < count) {
    return Invalid(what, " has ", it.joints.size(), " joints, but ", numbers.size() / 16,
                   " inverse bind matrices. Export the file again.");
  }
  numbers.resize(count);
  if (!std::all_of(numbers.begin(), numbers.end(), [](float number) { return std::isfinite(number); })) {
    return Invalid(what, " has NaN or infinity in an inverse bind matrix. Bind it again.");
  }
  return numbers;
}

absl::StatusOr<Skeleton> ReadBindPose(Input& input, const Hierarchy& hierarchy) {
  KEYREEL_ASSIGN_OR_RETURN(const BindMatrices bound, FindBindMatrices(input, hierarchy));
  double extent = 0;
  for (const std::optional<glm::dmat4>& matrix : bound) {
    if (matrix) extent = std::max(extent, glm::length(glm::dvec3((*matrix)[3])));
  }
  Skeleton skeleton = hierarchy.skeleton;
  std::vector<glm::dmat4> world;
  for (Joint& joint : skeleton.joints) {
    const std::optional<glm::dmat4>& wanted = bound[world.size()];
    const glm::dmat4 parent = joint.parent == Joint::kNoParent ? glm::dmat4(1) : world[joint.parent];
    if (wanted && IsUsable(parent)) {
      const glm::dmat4 local = glm::inverse(parent) * *wanted;
      const Transform parts = Decompose(local, joint.rest.scale);
      if (IsUsable(local) && !LostShear(local, parts)) {
        TakeWhatDiffers(parts, std::max(extent / SizeOf(parent), 0.01), joint.rest);
        world.push_back(*wanted);
        continue;
      }
    }
    world.push_back(parent * ToMatrix(joint.rest));
  }
  return skeleton;
}

}  // namespace keyreel::gltf
