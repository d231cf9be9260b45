#include "core/formats/bind_pose.h"

#include <algorithm>
#include <optional>

#include "core/formats/matrices.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Relative. Exporters invert in single precision, and some print six digits.
constexpr double kRounding = 5e-5;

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

// Each joint's world matrix when it was bound.
BindMatrices FindBindMatrices(const Skeleton& skeleton, absl::Span<const SkinBindings> skins) {
  const std::vector<Joint>& joints = skeleton.joints;
  std::vector<glm::dmat4> held;
  held.reserve(joints.size());
  for (const Joint& joint : joints) {
    held.push_back((joint.parent == Joint::kNoParent ? glm::dmat4(1) : held[joint.parent]) * ToMatrix(joint.rest));
  }
  BindMatrices bound(joints.size());
  for (const auto& [bindings, mesh_world] : skins) {
    if (bindings.empty()) continue;
    const Binding& top = *std::min_element(bindings.begin(), bindings.end(), [&](const Binding& a, const Binding& b) {
      return std::pair(!bound[a.joint], a.joint) < std::pair(!bound[b.joint], b.joint);
    });
    const int parent = joints[top.joint].parent;
    const glm::dmat4 armature = parent == Joint::kNoParent ? glm::dmat4(1) : held[parent];
    const glm::dmat4 space = bound[top.joint]
                                 ? *bound[top.joint] * top.inverse_bind
                                 : ChooseVertexSpace(top, held[top.joint], {glm::dmat4(1), mesh_world, armature});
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

Skeleton WithBindPose(const Skeleton& held, absl::Span<const SkinBindings> skins) {
  const BindMatrices bound = FindBindMatrices(held, skins);
  double extent = 0;
  for (const std::optional<glm::dmat4>& matrix : bound) {
    if (matrix) extent = std::max(extent, glm::length(glm::dvec3((*matrix)[3])));
  }
  Skeleton skeleton = held;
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

absl::StatusOr<std::map<TrackTarget, TrackPtr>> HeldPoseKeys(const Skeleton& held, const Skeleton& bound) {
  std::map<TrackTarget, TrackPtr> keys;
  for (size_t index = 0; index < held.joints.size(); ++index) {
    const Joint& joint = held.joints[index];
    const auto& [t, r, s] = joint.rest;
    const Transform& rest = bound.joints[index].rest;
    std::map<v1::Channel, std::vector<float>> values;
    if (t != rest.translation) values[v1::CHANNEL_TRANSLATION] = {t.x, t.y, t.z};
    if (r != rest.rotation) values[v1::CHANNEL_ROTATION] = {r.x, r.y, r.z, r.w};
    if (s != rest.scale) values[v1::CHANNEL_SCALE] = {s.x, s.y, s.z};
    for (auto& [channel, value] : values) {
      TrackPtr& key = keys[{joint.name, channel}];
      KEYREEL_ASSIGN_OR_RETURN(key, Track::Create(WidthOf(channel), {.values = std::move(value)}));
    }
  }
  return keys;
}

}  // namespace keyreel
