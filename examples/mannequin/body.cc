#include "examples/mannequin/body.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <glm/mat4x4.hpp>

#include "examples/mannequin/rig.h"
#include "examples/mannequin/sculpt.h"

namespace keyreel::mannequin {
namespace {

struct Part {
  std::string name;
  glm::vec3 colour;
  float roughness = 0;
  float spacing = 0;
  std::vector<Lump> lumps;
};

Lump Ball(int joint, const glm::vec3& centre, const glm::vec3& radii, float melt) {
  return {joint, centre, 1, centre, 1, radii, melt};
}

std::vector<Lump> Trunk(const JointIndex& joints) {
  const int chest = joints.at("Chest");
  const int head = joints.at("Head");
  return {
      Ball(joints.at("Hips"), {0, 0.955F, -0.012F}, {0.15F, 0.115F, 0.105F}, 0.03F),
      {joints.at("Spine"), {0, 1.08F, 0}, 0.088F, {0, 1.15F, 0}, 0.09F, {1.35F, 1, 1}, 0.06F},
      Ball(chest, {0, 1.305F, 0}, {0.158F, 0.165F, 0.112F}, 0.07F),
      {chest, {-0.1F, 1.41F, -0.018F}, 0.052F, {0.1F, 1.41F, -0.018F}, 0.052F, {1, 1, 1.1F}, 0.05F},
      {joints.at("Neck"), {0, 1.47F, -0.022F}, 0.05F, {0, 1.55F, -0.008F}, 0.044F, {1, 1, 1}, 0.04F},
      Ball(head, {0, 1.66F, 0}, {0.078F, 0.09F, 0.095F}, 0.02F),
      Ball(head, {0, 1.6F, 0.028F}, {0.058F, 0.072F, 0.062F}, 0.04F),
  };
}

// Shaped for the left, whichever side they move with.
std::vector<Lump> Limbs(const JointIndex& joints, const Side& side) {
  const auto joint = [&](const char* part) { return joints.at(side.Joint(part)); };
  const glm::vec3 down = glm::normalize(kWrist - kElbow);
  const glm::vec3 inward(down.y, -down.x, 0);
  const glm::vec3 forward(0, 0, 1);
  const glm::vec3 forearm = glm::mix(kElbow, kWrist, 0.25F);
  const glm::vec3 calf = glm::mix(kKnee, kAnkle, 0.3F) - forward * 0.012F;
  const glm::vec3 knuckles = kWrist + down * 0.085F;
  const glm::vec3 round(1);
  const glm::vec3 flat(1, 1, 2);
  return {
      {joint("UpperArm"), glm::mix(kShoulder, kElbow, 0.06F), 0.052F, kElbow, 0.036F},
      {joint("LowerArm"), forearm, 0.04F, kWrist, 0.024F},
      {joint("Hand"), kWrist + down * 0.04F, 0.018F, knuckles, 0.019F, flat, 0.02F},
      {joint("Hand"), knuckles, 0.017F, knuckles + down * 0.06F + inward * 0.025F, 0.013F, flat, 0.01F},
      {joint("Hand"), kWrist + down * 0.03F + forward * 0.02F, 0.016F, knuckles + inward * 0.02F + forward * 0.05F,
       0.012F, round, 0.01F},
      {joint("UpperLeg"), kHip - glm::vec3(0, 0.04F, 0), 0.082F, kKnee + glm::vec3(0, 0.03F, 0), 0.052F},
      {joint("LowerLeg"), kKnee - glm::vec3(0, 0.02F, 0), 0.046F, calf, 0.053F, round, 0.015F},
      {joint("LowerLeg"), calf, 0.053F, kAnkle + glm::vec3(0, 0.02F, 0), 0.03F, round, 0.005F},
  };
}

std::vector<Lump> Shoe(const JointIndex& joints, const Side& side) {
  const int foot = joints.at(side.Joint("Foot"));
  const glm::vec3 heel(kAnkle.x, 0.028F, -0.03F);
  const glm::vec3 ball(kBall.x, 0.02F, kBall.z - 0.015F);
  const glm::vec3 wide(1.3F, 1, 1);
  return {
      {foot, kAnkle + glm::vec3(0, 0.015F, 0), 0.037F, heel, 0.038F},
      {foot, {kAnkle.x, 0.045F, 0.01F}, 0.04F, ball, 0.033F},
      {joints.at(side.Joint("Toes")), ball + glm::vec3(0, 0, 0.02F), 0.032F, ball + glm::vec3(0, 0, 0.06F), 0.026F,
       wide},
  };
}

void AddMirrored(const std::vector<Lump>& on_left, const Side& side, std::vector<Lump>& lumps) {
  for (Lump lump : on_left) {
    lump.from = side.Mirror(lump.from);
    lump.to = side.Mirror(lump.to);
    lumps.push_back(lump);
  }
}

std::vector<Part> Parts(const JointIndex& joints) {
  Part body{"Body", {0.25F, 0.42F, 0.62F}, 0.5F, 0.013F, Trunk(joints)};
  Part shoes{"Shoes", {0.03F, 0.04F, 0.06F}, 0.8F, 0.01F};
  for (const Side& side : kSides) {
    AddMirrored(Limbs(joints, side), side, body.lumps);
    AddMirrored(Shoe(joints, side), side, shoes.lumps);
  }
  const Lump visor = Ball(joints.at("Head"), {0, 1.652F, 0.045F}, {0.074F, 0.028F, 0.064F}, 0.01F);
  return {body, shoes, {"Visor", {0.9F, 0.32F, 0.04F}, 0.15F, 0.006F, {visor}}};
}

// A vertex follows the four joints whose lumps are nearest, blending over a few centimetres.
void AddWeights(const glm::vec3& vertex, const std::vector<Lump>& lumps, size_t joints, v1::Geometry& geometry) {
  constexpr float kFalloff = 0.018F;
  constexpr int kInfluences = 4;
  std::vector<std::pair<float, int>> pulls(joints);
  for (const Lump& lump : lumps) {
    // One thigh must not pull on the other.
    const float side = glm::sign(lump.from.x + lump.to.x);
    const float share = side == 0 ? 1 : glm::smoothstep(-0.01F, 0.05F, vertex.x * side);
    const float pull = share * std::exp(-std::max(lump.Distance(vertex), 0.F) / kFalloff);
    pulls[lump.joint] = std::max(pulls[lump.joint], {pull, lump.joint});
  }
  std::sort(pulls.begin(), pulls.end(), std::greater<>());
  // Measuring from the first joint that is left out lets one take another's place without a seam.
  const float floor = std::max(pulls[kInfluences].first, pulls[0].first / 100);
  pulls.resize(kInfluences);
  float total = 0;
  for (auto& [pull, joint] : pulls) total += pull = std::max(pull - floor, 0.F);
  for (const auto& [pull, joint] : pulls) {
    geometry.add_joints(pull > 0 ? joint : 0);
    geometry.add_weights(pull / total);
  }
}

void AddPart(const Part& part, const std::vector<Lump>& all_lumps, v1::Mesh& mesh) {
  v1::MeshPart& added = *mesh.add_parts();
  added.set_name(part.name);
  added.set_skin(0);
  added.set_material(mesh.materials_size());
  v1::Material& material = *mesh.add_materials();
  material.set_name(part.name);
  material.set_roughness(part.roughness);
  for (const float level : {part.colour.r, part.colour.g, part.colour.b, 1.F}) material.add_base_color(level);

  const Surface surface = Sculpt(part.lumps, part.spacing);
  v1::Geometry& geometry = *added.mutable_geometry();
  geometry.mutable_indices()->Add(surface.indices.begin(), surface.indices.end());
  for (size_t vertex = 0; vertex < surface.positions.size(); ++vertex) {
    for (int axis = 0; axis < 3; ++axis) {
      geometry.add_positions(surface.positions[vertex][axis]);
      geometry.add_normals(surface.normals[vertex][axis]);
    }
    AddWeights(surface.positions[vertex], all_lumps, mesh.skins(0).joints_size(), geometry);
  }
}

void AddSkin(const Skeleton& rig, v1::Mesh& mesh) {
  v1::Skin& skin = *mesh.add_skins();
  skin.set_name("Mannequin");
  for (const Joint& joint : rig.joints) {
    glm::mat4 inverse_bind(1);
    inverse_bind[3] = glm::vec4(-RestPosition(rig, skin.joints_size()), 1);
    for (int index = 0; index < 16; ++index) skin.add_inverse_bind_matrices(inverse_bind[index / 4][index % 4]);
    skin.add_joints(joint.name);
  }
}

}  // namespace

absl::StatusOr<MeshPtr> MakeBody(const Skeleton& rig) {
  const std::vector<Part> parts = Parts(IndexJoints(rig));
  std::vector<Lump> all_lumps;
  for (const Part& part : parts) all_lumps.insert(all_lumps.end(), part.lumps.begin(), part.lumps.end());
  v1::Mesh mesh;
  AddSkin(rig, mesh);
  for (const Part& part : parts) AddPart(part, all_lumps, mesh);
  return Mesh::Create(std::move(mesh));
}

}  // namespace keyreel::mannequin
