#include "core/edit/placing.h"

#include <algorithm>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "core/platform/status.h"

namespace keyreel {
namespace {

// What applies to everything that is relative to a joint.
Placement ScaleOnly(const Placement& placement) { return {.scale = placement.scale}; }

// What applies to differences between points.
Placement WithoutTranslation(const Placement& placement) {
  return {.rotation = placement.rotation, .scale = placement.scale};
}

glm::vec3 Apply(const Placement& placement, const glm::vec3& point) {
  return {placement.translation + placement.rotation * (placement.scale * glm::dvec3(point))};
}

// Each point is the first three of `stride` numbers.
template <typename Numbers>
void MovePoints(const Placement& placement, Numbers& numbers, int stride = 3) {
  for (auto at = numbers.begin(); at != numbers.end(); at += stride) {
    const glm::vec3 point = Apply(placement, {at[0], at[1], at[2]});
    std::copy_n(glm::value_ptr(point), 3, at);
  }
}

void TurnRotations(const glm::dquat& rotation, std::vector<float>& numbers) {
  for (auto at = numbers.begin(); at != numbers.end(); at += kRotationWidth) {
    const glm::quat turned(rotation * glm::dquat(at[3], at[0], at[1], at[2]));
    at[0] = turned.x;
    at[1] = turned.y;
    at[2] = turned.z;
    at[3] = turned.w;
  }
}

absl::StatusOr<TrackPtr> PlaceTrack(const Placement& placement, v1::Channel channel, const Track& track) {
  Keys keys = track.keys();
  for (std::vector<float>* numbers : {&keys.values, &keys.in_tangents, &keys.out_tangents}) {
    if (channel == v1::CHANNEL_ROTATION) {
      TurnRotations(placement.rotation, *numbers);
    } else {
      MovePoints(numbers == &keys.values ? placement : WithoutTranslation(placement), *numbers);
    }
  }
  return Track::Create(track.width(), std::move(keys));
}

void PlaceGeometry(const Placement& placement, v1::Geometry& geometry) {
  const Placement turn{.rotation = placement.rotation};
  MovePoints(placement, *geometry.mutable_positions());
  MovePoints(turn, *geometry.mutable_normals());
  MovePoints(turn, *geometry.mutable_tangents(), 4);
  for (v1::MorphDeltas& morph : *geometry.mutable_morphs()) {
    MovePoints(WithoutTranslation(placement), *morph.mutable_positions());
    MovePoints(turn, *morph.mutable_normals());
    MovePoints(turn, *morph.mutable_tangents());
  }
}

void PlaceSkin(const Placement& placement, v1::Skin& skin) {
  const glm::dmat4 undo = glm::translate(glm::mat4_cast(glm::inverse(placement.rotation)), -placement.translation);
  auto& numbers = *skin.mutable_inverse_bind_matrices();
  for (auto at = numbers.begin(); at != numbers.end(); at += 16) {
    glm::dmat4 matrix(glm::make_mat4(&*at));
    matrix[3] = glm::dvec4(placement.scale * glm::dvec3(matrix[3]), matrix[3].w);
    const glm::mat4 placed(matrix * undo);
    std::copy_n(glm::value_ptr(placed), 16, at);
  }
}

}  // namespace

absl::StatusOr<Skeleton> Place(const Placement& placement, Skeleton skeleton) {
  if (skeleton.placeholder && placement != ScaleOnly(placement)) {
    return Invalid("it has no rig, so it cannot be moved or turned. Give it one with --rig.");
  }
  for (Joint& joint : skeleton.joints) {
    const bool top = joint.parent == Joint::kNoParent;
    joint.rest.translation = Apply(top ? placement : ScaleOnly(placement), joint.rest.translation);
    if (top) joint.rest.rotation = glm::quat(placement.rotation * glm::dquat(joint.rest.rotation));
  }
  for (Socket& socket : skeleton.sockets)
    socket.offset.translation = Apply(ScaleOnly(placement), socket.offset.translation);
  return skeleton;
}

absl::StatusOr<Clip> Place(const Placement& placement, Clip clip, const Skeleton& skeleton) {
  const JointIndex index = IndexJoints(skeleton);
  for (auto& [target, track] : clip.tracks) {
    const bool top = skeleton.joints[index.at(target.joint)].parent == Joint::kNoParent;
    const bool changes = target.channel == v1::CHANNEL_TRANSLATION ? top || placement.scale != 1
                                                                   : top && target.channel == v1::CHANNEL_ROTATION;
    if (!changes) continue;
    KEYREEL_ASSIGN_OR_RETURN(track, PlaceTrack(top ? placement : ScaleOnly(placement), target.channel, *track));
  }
  // An offset is in its joint's own axes, which turn with it.
  for (KeyLayer& layer : clip.layers) {
    for (auto& [target, track] : layer.tracks) {
      if (target.channel != v1::CHANNEL_TRANSLATION || placement.scale == 1) continue;
      KEYREEL_ASSIGN_OR_RETURN(track, PlaceTrack(ScaleOnly(placement), target.channel, *track));
    }
  }
  return clip;
}

absl::StatusOr<MeshPtr> Place(const Placement& placement, const Mesh& mesh) {
  v1::Mesh data = mesh.data();
  for (v1::MeshPart& part : *data.mutable_parts()) {
    PlaceGeometry(part.has_skin() || part.joint().empty() ? placement : ScaleOnly(placement), *part.mutable_geometry());
  }
  for (v1::Skin& skin : *data.mutable_skins()) PlaceSkin(placement, skin);
  return Mesh::Create(std::move(data));
}

}  // namespace keyreel
