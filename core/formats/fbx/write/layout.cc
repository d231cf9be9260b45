#include "core/formats/fbx/write/layout.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "core/formats/fbx/write/user_properties.h"
#include "core/formats/matrices.h"
#include "core/formats/mesh_objects.h"
#include "core/model/text.h"
#include "core/model/unique_names.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel::fbx_writer {
namespace {

// Exporters leave this much in a scale that nobody set.
constexpr float kScaleNoise = 1e-3F;
// Metres.
constexpr float kOriginNoise = 1e-6F;
// A share of a distance. Blender takes places that are within a millionth for the same.
constexpr double kNudge = 4e-6;

struct JointUse {
  bool skinned = false;
  bool animated = false;
  // It leaves its rest translation.
  bool slides = false;
  bool has_children = false;
};

void AddJoints(const Skeleton& skeleton, Layout& layout) {
  std::vector<WorldTransform> world(skeleton.joints.size());
  LocalToWorld(skeleton, RestPose(skeleton), absl::MakeSpan(world));
  for (size_t index = 0; index < world.size(); ++index) {
    const glm::dmat4 rest = world[index].Matrix();
    layout.nodes.push_back({.joint = skeleton.joints[index], .rest = rest, .bind = rest});
  }
  layout.joints = IndexJoints(skeleton);
}

bool Leaves(const Track& track, const glm::vec3& rest) {
  for (size_t key = 0; key < track.size(); ++key) {
    const absl::Span<const float> value = track.value(key);
    if (glm::distance(glm::vec3(value[0], value[1], value[2]), rest) > kNudge * glm::length(rest)) return true;
  }
  return false;
}

std::vector<JointUse> FindUses(const Document& document, const JointIndex& joints) {
  std::vector<JointUse> uses(joints.size());
  for (const Joint& joint : document.skeleton.joints) {
    if (joint.parent != Joint::kNoParent) uses[joint.parent].has_children = true;
  }
  for (const Clip& clip : document.clips) {
    for (const auto& [target, track] : clip.tracks) {
      const int joint = joints.at(target.joint);
      uses[joint].animated = true;
      if (target.channel != v1::CHANNEL_TRANSLATION || uses[joint].slides) continue;
      uses[joint].slides = Leaves(*track, document.skeleton.joints[joint].rest.translation);
    }
  }
  if (!document.mesh) return uses;
  for (const v1::Skin& skin : document.mesh->data().skins()) {
    for (const std::string& joint : skin.joints()) uses[joints.at(joint)].skinned = true;
  }
  return uses;
}

// A bone in Blender has no scale at rest. So a scaled joint above the bones, such as an armature object of size 100, is
// a null, and so are the groups at the origin that lead to it.
void MarkNulls(const std::vector<JointUse>& uses, std::vector<Node>& nodes) {
  std::vector<bool> wanted(uses.size());
  std::vector<bool> child_wanted(uses.size());
  for (size_t index = uses.size(); index-- > 0;) {
    const Joint& joint = nodes[index].joint;
    const bool scaled = glm::distance(joint.rest.scale, glm::vec3(1)) > kScaleNoise;
    const bool leads = child_wanted[index] && glm::length(joint.rest.translation) < kOriginNoise;
    wanted[index] = !uses[index].skinned && uses[index].has_children && (scaled || leads);
    if (wanted[index] && joint.parent != Joint::kNoParent) child_wanted[joint.parent] = true;
  }
  for (size_t index = 0; index < uses.size(); ++index) {
    Node& node = nodes[index];
    const int parent = node.joint.parent;
    if (parent == Joint::kNoParent) {
      if (wanted[index]) node.kind = NodeKind::kNull;
      continue;
    }
    const bool under_null = nodes[parent].kind == NodeKind::kNull;
    node.armature = under_null ? parent : nodes[parent].armature;
    // Blender cannot have both bones and another armature under one null.
    if (under_null && child_wanted[parent] && !uses[index].skinned) node.kind = NodeKind::kNull;
  }
}

glm::dmat4 InverseBind(const v1::Skin& skin, int joint) {
  glm::dmat4 matrix(1);
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 3; ++row) matrix[column][row] = skin.inverse_bind_matrices(16 * joint + 4 * column + row);
  }
  return matrix;
}

bool IsNear(const glm::dmat4& a, const glm::dmat4& b) {
  for (int column = 0; column < 4; ++column) {
    if (!(glm::distance(a[column], b[column]) <= 1e-5 * glm::length(b[column]))) return false;
  }
  return true;
}

void PlaceSkins(const v1::Mesh& mesh, Layout& layout) {
  absl::flat_hash_set<int> bound;
  for (const v1::Skin& skin : mesh.skins()) {
    PlacedSkin& placed = layout.skins.emplace_back();
    for (const std::string& joint : skin.joints()) placed.nodes.push_back(layout.joints.at(joint));
    const glm::dmat4 to_world = layout.nodes[placed.nodes.front()].rest * InverseBind(skin, 0);
    if (IsUsable(to_world) && !IsNear(to_world, placed.to_world)) placed.to_world = to_world;
    const glm::dmat4 to_vertices = glm::inverse(placed.to_world);
    for (int joint = 0; joint < skin.joints_size(); ++joint) {
      const glm::dmat4& from_world = placed.from_world.emplace_back(InverseBind(skin, joint) * to_vertices);
      Node& node = layout.nodes[placed.nodes[joint]];
      if (!IsUsable(from_world) || !bound.insert(placed.nodes[joint]).second) continue;
      if (const glm::dmat4 bind = glm::inverse(from_world); !IsNear(bind, node.rest)) node.bind = bind;
    }
  }
}

// Blender joins a bone that is bound straight along its parent's Y axis to that parent, and then ignores its
// translation. Hips above a root would stay still.
void NudgeSlidingBones(const std::vector<JointUse>& uses, std::vector<Node>& nodes) {
  for (size_t index = 0; index < nodes.size(); ++index) {
    Node& node = nodes[index];
    if (node.joint.parent == Joint::kNoParent) continue;
    const Node& parent = nodes[node.joint.parent];
    node.nudge = parent.nudge;
    const bool slides = node.kind == NodeKind::kLimb && uses[index].slides;
    if (!slides || parent.kind != NodeKind::kLimb || !IsUsable(parent.bind)) continue;
    const glm::dvec3 offset(node.bind[3] - parent.bind[3]);
    const double size = kNudge * (glm::length(glm::dvec3(node.bind[3])) + glm::length(offset));
    const glm::dvec3 tail = glm::normalize(glm::dvec3(parent.bind[1])) * glm::length(offset);
    if (glm::distance(offset, tail) >= size / 2) continue;
    // Aside and back again in turn, so that a long chain does not drift.
    const glm::dvec3 aside = glm::normalize(glm::dvec3(parent.bind[0])) * size;
    node.nudge += glm::dot(node.nudge, aside) > 0 ? -aside : aside;
  }
}

bool HaveSameArrays(const v1::Geometry& a, const v1::Geometry& b) {
  return a.normals().empty() == b.normals().empty() && a.colors().empty() == b.colors().empty() &&
         a.uv_sets_size() == b.uv_sets_size();
}

// Whether the joint is just the mesh's own node, as it was in the file that both came from.
bool CanBeMesh(const Node& node, const JointUse& use, const v1::MeshPart& part) {
  if (node.kind == NodeKind::kMesh || use.skinned || use.has_children || node.joint.name != part.name()) return false;
  if (part.has_skin()) return !use.animated && IsUsable(node.rest);
  // Blender ignores the animation of a mesh within an armature.
  return !use.animated || node.joint.parent == Joint::kNoParent;
}

void AddMeshObjects(const v1::Mesh& mesh, const std::vector<JointUse>& uses, Layout& layout) {
  UniqueNames names;
  for (const Node& node : layout.nodes) names.Reserve(node.joint.name);
  for (const v1::MeshPart& part : mesh.parts()) {
    if (part.geometry().topology() != v1::TOPOLOGY_UNSPECIFIED) continue;
    const v1::MeshPart* last = layout.objects.empty() ? nullptr : layout.objects.back().parts.back();
    if (last != nullptr && AreOneObject(*last, part) && HaveSameArrays(last->geometry(), part.geometry())) {
      layout.objects.back().parts.push_back(&part);
      continue;
    }
    const int holder = part.joint().empty() ? Joint::kNoParent : layout.joints.at(part.joint());
    if (holder != Joint::kNoParent && CanBeMesh(layout.nodes[holder], uses[holder], part)) {
      layout.nodes[holder].kind = NodeKind::kMesh;
      layout.objects.push_back({holder, {&part}});
      continue;
    }
    const bool clashes = part.name().empty() || layout.joints.contains(part.name());
    Node node{.joint = {.name = names.Take(clashes ? part.name() + "Mesh" : part.name())}, .kind = NodeKind::kMesh};
    if (!part.has_skin()) node.part = &part;
    if (holder != Joint::kNoParent && !part.has_skin()) {
      node.joint.parent = holder;
      node.rest = layout.nodes[holder].rest;
      node.bind = layout.nodes[holder].bind;
    }
    layout.objects.push_back({static_cast<int>(layout.nodes.size()), {&part}});
    layout.nodes.push_back(std::move(node));
  }
}

void NameTakes(const std::vector<Clip>& clips, Layout& layout, Warnings& warnings) {
  UniqueNames names;
  std::vector<bool> kept(clips.size());
  for (size_t index = 0; index < clips.size(); ++index) {
    kept[index] = !clips[index].name.empty() && names.Reserve(clips[index].name);
  }
  for (size_t index = 0; index < clips.size(); ++index) {
    const std::string& name = clips[index].name;
    layout.take_names.push_back(kept[index] ? name : names.Take(name.empty() ? "Take 001" : name));
    if (kept[index] || name.empty()) continue;
    warnings.push_back(absl::StrCat("takes need names that differ, so another clip called ", Quoted(name),
                                    " is written as ", Quoted(layout.take_names.back()), "."));
  }
}

}  // namespace

Layout LayOut(const Document& document, Warnings& warnings) {
  Layout layout;
  AddJoints(document.skeleton, layout);
  const std::vector<JointUse> uses = FindUses(document, layout.joints);
  MarkNulls(uses, layout.nodes);
  if (document.mesh) {
    PlaceSkins(document.mesh->data(), layout);
    AddMeshObjects(document.mesh->data(), uses, layout);
  }
  NudgeSlidingBones(uses, layout.nodes);
  PlaceUserProperties(document.clips, layout, warnings);
  NameTakes(document.clips, layout, warnings);
  // An engine samples every take at the file's rate.
  const auto rate = [](const Clip& clip) { return clip.frame_rate.PerSecond(); };
  if (!document.clips.empty()) layout.frame_rate = std::ranges::max_element(document.clips, {}, rate)->frame_rate;
  return layout;
}

}  // namespace keyreel::fbx_writer
