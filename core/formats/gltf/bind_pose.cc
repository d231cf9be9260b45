#include "core/formats/gltf/bind_pose.h"

#include <algorithm>

#include <glm/gtc/type_ptr.hpp>

#include "core/formats/bind_pose.h"
#include "core/formats/gltf/accessors.h"
#include "core/formats/matrices.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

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
  std::vector<SkinBindings> skins(input.model().skins.size());
  std::vector<glm::dmat4> world(hierarchy.nodes.size());
  for (const int index : hierarchy.order) {
    const Node& node = hierarchy.nodes[index];
    world[index] = (node.parent == Node::kNone ? glm::dmat4(1) : world[node.parent]) * ToMatrix(node.local);
    if (const int skin = input.model().nodes[index].skin; skin >= 0) skins[skin].mesh_world = world[index];
  }
  for (size_t skin = 0; skin < skins.size(); ++skin) {
    KEYREEL_ASSIGN_OR_RETURN(skins[skin].bindings, ReadBindings(input, hierarchy, skin));
  }
  return WithBindPose(hierarchy.skeleton, skins);
}

}  // namespace keyreel::gltf
