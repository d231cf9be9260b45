#include <utility>

#include "core/formats/roblox/rig.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

constexpr absl::string_view kMaterialName = "BlockyBody";
constexpr size_t kMaxBoxes = 100000;

void Append(const glm::vec3& vector, google::protobuf::RepeatedField<float>& numbers) {
  for (int axis = 0; axis < 3; ++axis) numbers.Add(vector[axis]);
}

// `sign` says which of the two faces across `axis` it is.
void AddFace(const Box& box, const Frame& placed, int axis, double sign, v1::Geometry& geometry) {
  constexpr std::array<std::pair<double, double>, 4> kCorners = {{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  const auto first = static_cast<uint32_t>(geometry.positions_size() / 3);
  glm::dvec3 normal(0);
  normal[axis] = sign;
  for (const auto& [across, up] : kCorners) {
    glm::dvec3 corner = normal;
    corner[(axis + 1) % 3] = across * sign;
    corner[(axis + 2) % 3] = up;
    Append(placed.position + placed.rotation * (corner * box.size / 2.0), *geometry.mutable_positions());
    Append(placed.rotation * normal, *geometry.mutable_normals());
    for (int slot = 0; slot < 4; ++slot) {
      geometry.add_joints(slot == 0 ? box.joint : 0);
      geometry.add_weights(slot == 0 ? 1 : 0);
    }
  }
  for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) geometry.add_indices(first + corner);
}

void AddJoint(const std::string& name, const Frame& world, v1::Skin& skin) {
  const Frame inverse = world.Inverse();
  glm::mat4 matrix(glm::mat4_cast(inverse.rotation));
  matrix[3] = glm::vec4(inverse.position, 1);
  skin.add_joints(name);
  for (int at = 0; at < 16; ++at) skin.add_inverse_bind_matrices(matrix[at / 4][at % 4]);
}

}  // namespace

absl::StatusOr<MeshPtr> BlockyBody(const Rig& rig) {
  if (rig.boxes.empty()) return MeshPtr();
  KEYREEL_RETURN_IF_ERROR(CheckCount(rig.boxes.size(), kMaxBoxes, "parts"));
  v1::Mesh mesh;
  v1::Skin& skin = *mesh.add_skins();
  skin.set_name("Rig");
  std::vector<Frame> world;
  for (const Joint& joint : rig.skeleton.joints) {
    world.push_back((joint.parent == Joint::kNoParent ? Frame() : world[joint.parent]) * ToFrame(joint.rest));
    AddJoint(joint.name, world.back(), skin);
  }
  v1::Material& material = *mesh.add_materials();
  material.set_name(std::string(kMaterialName));
  for (const float channel : {0.37F, 0.37F, 0.38F, 1.0F}) material.add_base_color(channel);
  material.set_roughness(0.8F);
  v1::MeshPart& part = *mesh.add_parts();
  part.set_name(std::string(kMaterialName));
  part.set_skin(0);
  part.set_material(0);
  for (const Box& box : rig.boxes) {
    for (int face = 0; face < 6; ++face) {
      AddFace(box, world[box.joint] * box.offset, face % 3, face < 3 ? 1 : -1, *part.mutable_geometry());
    }
  }
  return Mesh::Create(std::move(mesh));
}

bool IsBlockyBody(const Mesh& mesh) {
  return mesh.data().materials_size() == 1 && mesh.data().materials(0).name() == kMaterialName;
}

}  // namespace keyreel::roblox
