#include "keyreel/edit/static_mesh.h"

#include <cmath>
#include <utility>
#include <vector>

#include "core/edit/editable.h"
#include "core/edit/posing.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/player.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

using Numbers = google::protobuf::RepeatedField<float>;

constexpr char kOnlyJoint[] = "root";

glm::dvec3 Read(const Numbers& numbers, int at) { return {numbers[at], numbers[at + 1], numbers[at + 2]}; }

void Write(const glm::dvec3& vector, int at, Numbers& numbers) {
  for (int axis = 0; axis < 3; ++axis) numbers[at + axis] = static_cast<float>(vector[axis]);
}

// A direction that was flattened to nothing keeps the one that it had.
void WriteDirection(const glm::dvec3& direction, int at, Numbers& numbers) {
  if (std::isnormal(glm::length(direction))) Write(glm::normalize(direction), at, numbers);
}

void AddDeltas(const Numbers& deltas, double weight, int stride, Numbers& numbers) {
  if (weight == 0 || numbers.empty()) return;
  for (int vertex = 0; vertex < deltas.size() / 3; ++vertex) {
    Write(Read(numbers, vertex * stride) + weight * Read(deltas, vertex * 3), vertex * stride, numbers);
  }
}

void ApplyMorphs(const std::map<std::string, float>& curves, v1::MeshPart& part) {
  v1::Geometry& geometry = *part.mutable_geometry();
  for (int morph = 0; morph < part.morphs_size(); ++morph) {
    const auto curve = curves.find(part.morphs(morph).curve());
    const float weight = curve == curves.end() ? part.morphs(morph).default_weight() : curve->second;
    const v1::MorphDeltas& deltas = geometry.morphs(morph);
    AddDeltas(deltas.positions(), weight, 3, *geometry.mutable_positions());
    AddDeltas(deltas.normals(), weight, 3, *geometry.mutable_normals());
    AddDeltas(deltas.tangents(), weight, 4, *geometry.mutable_tangents());
  }
  geometry.clear_morphs();
  part.clear_morphs();
}

// The weighted mean of the vertex's joints' matrices. A vertex with no weight stays where it is.
glm::dmat4 SkinMatrix(const v1::Geometry& geometry, int vertex, const std::vector<glm::dmat4>& palette) {
  const int influences = geometry.weights_size() / (geometry.positions_size() / 3);
  glm::dmat4 sum(0.0);
  double total = 0;
  for (int at = vertex * influences; at < (vertex + 1) * influences; ++at) {
    const double weight = geometry.weights(at);
    if (weight == 0) continue;
    sum += weight * palette[geometry.joints(at)];
    total += weight;
  }
  return total > 0 ? sum / total : glm::dmat4(1.0);
}

// Gives whether the matrix mirrors it.
bool MoveVertex(const glm::dmat4& matrix, int vertex, v1::Geometry& geometry) {
  const glm::dmat3 basis(matrix);
  const bool mirrors = glm::determinant(basis) < 0;
  Write(matrix * glm::dvec4(Read(geometry.positions(), vertex * 3), 1), vertex * 3, *geometry.mutable_positions());
  if (!geometry.normals().empty()) {
    // The inverse transpose but for a factor, which a flattened joint has too.
    const glm::dmat3 cofactors(glm::cross(basis[1], basis[2]), glm::cross(basis[2], basis[0]),
                               glm::cross(basis[0], basis[1]));
    const glm::dvec3 normal = cofactors * Read(geometry.normals(), vertex * 3);
    WriteDirection(mirrors ? -normal : normal, vertex * 3, *geometry.mutable_normals());
  }
  if (!geometry.tangents().empty()) {
    WriteDirection(basis * Read(geometry.tangents(), vertex * 4), vertex * 4, *geometry.mutable_tangents());
    if (mirrors) (*geometry.mutable_tangents())[vertex * 4 + 3] *= -1;
  }
  return mirrors;
}

void TurnInsideOut(v1::Geometry& geometry) {
  if (geometry.topology() != v1::TOPOLOGY_UNSPECIFIED) return;
  if (geometry.indices().empty()) {
    for (int vertex = 0; vertex < geometry.positions_size() / 3; ++vertex) geometry.add_indices(vertex);
  }
  for (int at = 0; at + 2 < geometry.indices_size(); at += 3) geometry.mutable_indices()->SwapElements(at + 1, at + 2);
}

// `rigid` is for a part that has no skin.
void MovePart(const glm::dmat4& rigid, const std::vector<glm::dmat4>* palette, v1::Geometry& geometry) {
  const int vertices = geometry.positions_size() / 3;
  int mirrored = 0;
  for (int vertex = 0; vertex < vertices; ++vertex) {
    mirrored += MoveVertex(palette ? SkinMatrix(geometry, vertex, *palette) : rigid, vertex, geometry) ? 1 : 0;
  }
  if (2 * mirrored > vertices) TurnInsideOut(geometry);
  geometry.clear_joints();
  geometry.clear_weights();
}

}  // namespace

absl::StatusOr<Bundle> MakeStaticMesh(const Bundle& bundle, absl::Span<const Transform> pose,
                                      const std::map<std::string, float>& curves) {
  if (!bundle.mesh) {
    return absl::FailedPreconditionError("it has no mesh to pose. Put it on a skeleton that has one first.");
  }
  if (pose.size() != bundle.skeleton.joints.size()) {
    return Invalid("the pose has ", pose.size(), " transforms. Give one for each of the ",
                   bundle.skeleton.joints.size(), " joints.");
  }
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(bundle.skeleton, pose, absl::MakeSpan(world));
  const JointIndex index = IndexJoints(bundle.skeleton);
  v1::Mesh mesh = bundle.mesh->data();
  const std::vector<std::vector<glm::dmat4>> palettes = SkinPalettes(mesh, index, world);
  for (v1::MeshPart& part : *mesh.mutable_parts()) {
    ApplyMorphs(curves, part);
    MovePart(part.joint().empty() ? glm::dmat4(1.0) : world[index.at(part.joint())].Matrix(),
             part.has_skin() ? &palettes[part.skin()] : nullptr, *part.mutable_geometry());
    part.clear_skin();
    part.set_joint(kOnlyJoint);
  }
  mesh.clear_skins();
  Bundle result{.skeleton = {.joints = {{.name = kOnlyJoint}}}};
  KEYREEL_ASSIGN_OR_RETURN(result.mesh, Mesh::Create(std::move(mesh)));
  return result;
}

absl::StatusOr<Bundle> MakeStaticMesh(const Bundle& bundle, double seconds) {
  KEYREEL_ASSIGN_OR_RETURN(Player player, Player::Create(bundle, {.preview = true}));
  KEYREEL_RETURN_IF_ERROR(CheckWithin({.length = player.endless() ? kMaxSeconds : player.length()}, seconds));
  const Frame& frame = player.Sample(seconds);
  std::map<std::string, float> curves;
  for (size_t curve = 0; curve < frame.curves.size(); ++curve)
    curves[player.curve_names()[curve]] = frame.curves[curve];
  return MakeStaticMesh(bundle, frame.pose.ToTransforms(), curves);
}

}  // namespace keyreel
