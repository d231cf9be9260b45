#include "core/formats/shipping/turning.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <glm/gtc/type_ptr.hpp>

#include "core/edit/body.h"
#include "core/edit/build.h"
#include "core/platform/status.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

// Each vector is the first three of `stride` numbers. A quaternion's turn in the same way.
template <typename Numbers>
void TurnVectors(const glm::mat3& turn, Numbers& numbers, int stride = kVectorWidth) {
  for (auto at = numbers.begin(); at != numbers.end(); at += stride) {
    const glm::vec3 turned = turn * glm::vec3(at[0], at[1], at[2]);
    std::copy_n(glm::value_ptr(turned), kVectorWidth, at);
  }
}

// Scales change places, but not signs.
glm::mat3 ForScales(const glm::mat3& turn) { return {glm::abs(turn[0]), glm::abs(turn[1]), glm::abs(turn[2])}; }

Transform Turned(const glm::mat3& turn, const Transform& transform) {
  const glm::quat& rotation = transform.rotation;
  return {turn * transform.translation, glm::quat(rotation.w, turn * glm::vec3(rotation.x, rotation.y, rotation.z)),
          ForScales(turn) * transform.scale};
}

absl::StatusOr<MeshPtr> Turned(const glm::mat3& turn, const Mesh& mesh) {
  v1::Mesh data = mesh.data();
  for (v1::MeshPart& part : *data.mutable_parts()) {
    v1::Geometry& geometry = *part.mutable_geometry();
    TurnVectors(turn, *geometry.mutable_positions());
    TurnVectors(turn, *geometry.mutable_normals());
    TurnVectors(turn, *geometry.mutable_tangents(), 4);
    for (v1::MorphDeltas& morph : *geometry.mutable_morphs()) {
      for (auto* deltas : {morph.mutable_positions(), morph.mutable_normals(), morph.mutable_tangents()})
        TurnVectors(turn, *deltas);
    }
  }
  for (v1::Skin& skin : *data.mutable_skins()) {
    auto& numbers = *skin.mutable_inverse_bind_matrices();
    for (auto at = numbers.begin(); at != numbers.end(); at += 16) {
      const glm::mat4 turned = glm::mat4(turn) * glm::make_mat4(&*at) * glm::mat4(glm::transpose(turn));
      std::copy_n(glm::value_ptr(turned), 16, at);
    }
  }
  return Mesh::Create(std::move(data));
}

}  // namespace

glm::mat3 TurnToFront(const Skeleton& skeleton) {
  using namespace humanoid;
  const Body body = GuessBody(skeleton);
  const std::vector<WorldTransform> rest = WorldRest(skeleton);
  glm::dvec3 left(0.0);
  for (const Limb limb : {kUpperLeg, kUpperArm}) {
    if (body.At(kLeft, limb) != kNone && body.At(kRight, limb) != kNone)
      left += rest[body.At(kLeft, limb)].position - rest[body.At(kRight, limb)].position;
  }
  if (std::max(std::abs(left.x), std::abs(left.z)) <= std::abs(left.y)) return glm::mat3(1);
  const glm::vec3 up(0, 1, 0);
  const glm::vec3 side = std::abs(left.x) >= std::abs(left.z) ? glm::vec3(std::copysign(1.0, left.x), 0, 0)
                                                              : glm::vec3(0, 0, std::copysign(1.0, left.z));
  // What faces +Z has its left at +X.
  return glm::transpose(glm::mat3(side, up, glm::cross(side, up)));
}

glm::mat3 TurnToZUp() { return {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}; }

absl::Status TurnAxes(const glm::mat3& turn, Document& document) {
  if (turn == glm::mat3(1)) return absl::OkStatus();
  for (Joint& joint : document.skeleton.joints) joint.rest = Turned(turn, joint.rest);
  for (Socket& socket : document.skeleton.sockets) socket.offset = Turned(turn, socket.offset);
  // No engine reads these, and they would still be in the old axes.
  document.skeleton.settings.clear_retarget_poses();
  document.skeleton.settings.clear_mirror_tables();
  for (Clip& clip : document.clips) {
    ClearRetargetSourceAsset(clip.settings);
    for (auto& [target, track] : clip.tracks) {
      Keys keys = track->keys();
      for (std::vector<float>* numbers : {&keys.values, &keys.in_tangents, &keys.out_tangents})
        TurnVectors(target.channel == v1::CHANNEL_SCALE ? ForScales(turn) : turn, *numbers, track->width());
      KEYREEL_ASSIGN_OR_RETURN(track, Track::Create(track->width(), std::move(keys)));
    }
  }
  if (document.mesh) {
    KEYREEL_ASSIGN_OR_RETURN(document.mesh, Turned(turn, *document.mesh));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
