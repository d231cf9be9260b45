#include "core/formats/gltf/read_mesh.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/formats/gltf/accessors.h"
#include "core/formats/gltf/bind_pose.h"
#include "core/formats/gltf/conform.h"
#include "core/formats/gltf/extras.h"
#include "core/formats/gltf/materials.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::gltf {
namespace {

using Floats = google::protobuf::RepeatedField<float>;
// Accessors by name.
using Attributes = std::map<std::string, int>;

// Strips, fans and loops as plain lists.
std::vector<uint32_t> Unroll(int mode, const std::vector<uint32_t>& order) {
  std::vector<uint32_t> list;
  for (size_t at = 0; at < order.size(); ++at) {
    if (mode == TINYGLTF_MODE_TRIANGLE_STRIP && at + 2 < order.size()) {
      list.insert(list.end(), {order[at], order[at + 1 + at % 2], order[at + 2 - at % 2]});
    } else if (mode == TINYGLTF_MODE_TRIANGLE_FAN && at + 2 < order.size()) {
      list.insert(list.end(), {order[at + 1], order[at + 2], order[0]});
    } else if (mode == TINYGLTF_MODE_LINE_LOOP || (mode == TINYGLTF_MODE_LINE_STRIP && at + 1 < order.size())) {
      list.insert(list.end(), {order[at], order[(at + 1) % order.size()]});
    }
  }
  return list;
}

class GeometryReader {
 public:
  GeometryReader(Input& input, const tinygltf::Primitive& primitive, v1::Geometry& geometry)
      : input_(input), primitive_(primitive), left_(primitive.attributes), geometry_(geometry) {}

  // Leaves the geometry without positions if it draws nothing. `skin_joints` is 0 for a rigid part.
  absl::Status Read(size_t skin_joints, size_t morphs) {
    const auto position = left_.find("POSITION");
    if (position == left_.end()) return absl::OkStatus();
    vertices_ = input_.model().accessors[position->second].count;
    if (vertices_ == 0) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(Take(left_, "POSITION", 3, *geometry_.mutable_positions()));
    if (geometry_.positions().empty()) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(Take(left_, "NORMAL", 3, *geometry_.mutable_normals()));
    KEYREEL_RETURN_IF_ERROR(Take(left_, "TANGENT", 4, *geometry_.mutable_tangents()));
    KEYREEL_RETURN_IF_ERROR(ReadUvSets());
    KEYREEL_RETURN_IF_ERROR(ReadColors());
    if (skin_joints > 0) KEYREEL_RETURN_IF_ERROR(ReadWeights(skin_joints));
    for (size_t morph = 0; morph < morphs; ++morph) KEYREEL_RETURN_IF_ERROR(ReadMorph(morph));
    WarnOfTheRest(left_);
    if (Conform(geometry_))
      input_.Warn("skin weights that do not add up to 1, or colours beyond 0 to 1, are corrected.");
    return ReadIndices();
  }

 private:
  void WarnOfTheRest(const Attributes& attributes) {
    for (const auto& [name, accessor] : attributes) {
      input_.Warn(absl::StrCat("the vertex attribute ", Quoted(name), " is left out."));
    }
  }

  absl::Status CheckVertexCount(const std::string& name, int accessor) const {
    const size_t count = input_.model().accessors[accessor].count;
    if (count == vertices_) return absl::OkStatus();
    return Invalid("it has ", vertices_, " vertices, but ", count, " of ", name, ". Export the file again.");
  }

  // Reads an attribute and strikes it off. One that is absent, or has no data, leaves `numbers` empty.
  absl::Status Take(Attributes& attributes, const std::string& name, int width, Floats& numbers) {
    const auto entry = attributes.extract(name);
    if (!entry || !HasData(input_, entry.mapped())) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(CheckVertexCount(name, entry.mapped()));
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<float> read, About(name, ReadFloats(input_, entry.mapped(), width)));
    const auto bad = std::find_if(read.begin(), read.end(), [](float number) { return !std::isfinite(number); });
    if (bad != read.end()) {
      return Invalid("the ", name, " of vertex ", (bad - read.begin()) / width,
                     " is NaN or infinite. Fix it, or leave the mesh out with --no-mesh.");
    }
    numbers.Add(read.begin(), read.end());
    return absl::OkStatus();
  }

  absl::Status ReadUvSets() {
    auto& sets = *geometry_.mutable_uv_sets();
    for (std::string name = "TEXCOORD_0"; left_.contains(name); name = absl::StrCat("TEXCOORD_", sets.size())) {
      KEYREEL_RETURN_IF_ERROR(Take(left_, name, 2, *sets.Add()->mutable_values()));
    }
    while (!sets.empty() && sets.rbegin()->values().empty()) sets.RemoveLast();
    for (v1::UvSet& set : sets) {
      if (set.values().empty()) KEYREEL_RETURN_IF_ERROR(input_.Spend(2 * vertices_ * sizeof(float)));
      set.mutable_values()->Resize(static_cast<int>(2 * vertices_), 0);
    }
    return absl::OkStatus();
  }

  absl::Status ReadColors() {
    const auto color = left_.find("COLOR_0");
    if (color == left_.end() || AccessorWidth(input_, color->second) != 3) {
      return Take(left_, "COLOR_0", 4, *geometry_.mutable_colors());
    }
    Floats opaque;
    KEYREEL_RETURN_IF_ERROR(Take(left_, "COLOR_0", 3, opaque));
    for (int at = 0; at < opaque.size(); ++at) {
      geometry_.add_colors(opaque[at]);
      if (at % 3 == 2) geometry_.add_colors(1);
    }
    return absl::OkStatus();
  }

  absl::Status ReadWeights(size_t skin_joints) {
    std::vector<std::pair<std::vector<uint32_t>, Floats>> sets;
    while (left_.contains(absl::StrCat("JOINTS_", sets.size())) &&
           left_.contains(absl::StrCat("WEIGHTS_", sets.size()))) {
      const std::string name = absl::StrCat("JOINTS_", sets.size());
      const int accessor = left_.extract(name).mapped();
      auto& [joints, weights] = sets.emplace_back();
      KEYREEL_RETURN_IF_ERROR(CheckVertexCount(name, accessor));
      KEYREEL_RETURN_IF_ERROR(CheckSize(sets.size() * vertices_ * 8 * sizeof(float), kMaxBlobBytes, "its skinning"));
      KEYREEL_ASSIGN_OR_RETURN(joints, About(name, ReadIntegers(input_, accessor, 4)));
      KEYREEL_RETURN_IF_ERROR(Take(left_, absl::StrCat("WEIGHTS_", sets.size() - 1), 4, weights));
      weights.Resize(static_cast<int>(joints.size()), 0);
    }
    for (size_t vertex = 0; vertex < vertices_; ++vertex) {
      for (const auto& [joints, weights] : sets) {
        for (size_t at = 4 * vertex; at < 4 * vertex + 4; ++at) {
          const float weight = weights[static_cast<int>(at)];
          if (joints[at] >= skin_joints && weight != 0) {
            return Invalid("vertex ", vertex, " uses joint ", joints[at], " of a skin that has ", skin_joints,
                           ". Bind it again.");
          }
          geometry_.add_joints(joints[at] < skin_joints ? joints[at] : 0);
          geometry_.add_weights(weight);
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadMorph(size_t index) {
    Attributes target = index < primitive_.targets.size() ? primitive_.targets[index] : Attributes();
    v1::MorphDeltas& deltas = *geometry_.add_morphs();
    KEYREEL_RETURN_IF_ERROR(Take(target, "POSITION", 3, *deltas.mutable_positions()));
    KEYREEL_RETURN_IF_ERROR(Take(target, "NORMAL", 3, *deltas.mutable_normals()));
    KEYREEL_RETURN_IF_ERROR(Take(target, "TANGENT", 3, *deltas.mutable_tangents()));
    if (!target.empty()) input_.Warn("morphs of colours and texture coordinates are left out.");
    return absl::OkStatus();
  }

  absl::Status ReadIndices() {
    const int mode = primitive_.mode;
    const size_t corners = mode == TINYGLTF_MODE_POINTS ? 1 : mode < TINYGLTF_MODE_TRIANGLES ? 2 : 3;
    if (corners < 3) geometry_.set_topology(corners == 1 ? v1::TOPOLOGY_POINTS : v1::TOPOLOGY_LINES);
    const bool listed = mode == TINYGLTF_MODE_POINTS || mode == TINYGLTF_MODE_LINE || mode == TINYGLTF_MODE_TRIANGLES;
    std::vector<uint32_t> order;
    if (primitive_.indices >= 0) {
      KEYREEL_ASSIGN_OR_RETURN(order, About("its indices", ReadIntegers(input_, primitive_.indices, 1)));
    } else if (listed && vertices_ % corners == 0) {
      return absl::OkStatus();
    } else {
      order.resize(vertices_);
      std::iota(order.begin(), order.end(), 0);
    }
    if (!listed) order = Unroll(mode, order);
    order.resize(order.size() - order.size() % corners);
    if (order.empty()) geometry_.Clear();
    geometry_.mutable_indices()->Add(order.begin(), order.end());
    return absl::OkStatus();
  }

  Input& input_;
  const tinygltf::Primitive& primitive_;
  Attributes left_;
  v1::Geometry& geometry_;
  size_t vertices_ = 0;
};

// What the primitives of a node's mesh have in common.
v1::MeshPart PartOutline(const Input& input, const Hierarchy& hierarchy, int index) {
  const tinygltf::Node& it = input.model().nodes[index];
  const tinygltf::Mesh& mesh = input.model().meshes[it.mesh];
  const Node& node = hierarchy.nodes[index];
  v1::MeshPart part;
  part.set_name(input.ours() ? mesh.name : node.name);
  if (node.joint != Node::kNone) part.set_joint(hierarchy.skeleton.joints[node.joint].name);
  const std::vector<double>& weights = it.weights.empty() ? mesh.weights : it.weights;
  for (size_t at = 0; at < node.morphs.size(); ++at) {
    v1::Morph& morph = *part.add_morphs();
    morph.set_name(node.morphs[at]);
    morph.set_curve(node.curves[at]);
    if (at < weights.size()) morph.set_default_weight(static_cast<float>(weights[at]));
  }
  return part;
}

absl::Status ReadParts(Input& input, const Hierarchy& hierarchy, const JointIndex& joints, int index, v1::Mesh& mesh) {
  constexpr uint64_t kMorphBytes = 256;
  const tinygltf::Node& node = input.model().nodes[index];
  const v1::MeshPart outline = PartOutline(input, hierarchy, index);
  // glTF ignores where a skinned node is, so Keyreel writes one at the top and notes the joint that held it.
  const std::string holder = TextOf(Member(OurExtras(input.Item("nodes", index)), "joint"));
  const size_t skin_joints = node.skin < 0 ? 0 : input.model().skins[node.skin].joints.size();
  for (const tinygltf::Primitive& primitive : input.model().meshes[node.mesh].primitives) {
    KEYREEL_RETURN_IF_ERROR(CheckCount(mesh.parts_size() + 1, kMaxMeshItems, "or more parts in the mesh"));
    KEYREEL_RETURN_IF_ERROR(input.Spend(outline.ByteSizeLong() + kMorphBytes * (1 + outline.morphs_size())));
    v1::MeshPart part = outline;
    GeometryReader reader(input, primitive, *part.mutable_geometry());
    KEYREEL_RETURN_IF_ERROR(reader.Read(skin_joints, outline.morphs_size()));
    if (part.geometry().positions().empty()) {
      input.Warn("primitives that draw nothing are left out.");
      continue;
    }
    if (primitive.material >= 0) part.set_material(primitive.material);
    if (!part.geometry().joints().empty()) {
      part.set_skin(node.skin);
      part.set_joint(joints.contains(holder) ? holder : "");
    }
    *mesh.add_parts() = std::move(part);
  }
  return absl::OkStatus();
}

// Adds the skins that parts use, and renumbers those uses.
absl::Status ReadSkins(Input& input, const Hierarchy& hierarchy, v1::Mesh& mesh) {
  std::map<uint32_t, uint32_t> kept;
  for (const v1::MeshPart& part : mesh.parts()) {
    if (part.has_skin()) kept[part.skin()];
  }
  for (uint32_t index = 0; index < input.model().skins.size(); ++index) {
    if (!kept.contains(index) && !input.ours()) continue;
    kept[index] = mesh.skins_size();
    const tinygltf::Skin& source = input.model().skins[index];
    v1::Skin& skin = *mesh.add_skins();
    skin.set_name(source.name);
    for (const int node : source.joints) {
      const std::string& name = hierarchy.skeleton.joints[hierarchy.nodes[node].joint].name;
      KEYREEL_RETURN_IF_ERROR(input.Spend(name.size() + 16 * sizeof(float)));
      skin.add_joints(name);
    }
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<float> matrices, ReadInverseBindMatrices(input, index));
    skin.mutable_inverse_bind_matrices()->Add(matrices.begin(), matrices.end());
  }
  for (v1::MeshPart& part : *mesh.mutable_parts()) {
    if (part.has_skin()) part.set_skin(kept[part.skin()]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<MeshPtr> ReadMesh(Input& input, const Hierarchy& hierarchy) {
  const std::vector<tinygltf::Node>& nodes = input.model().nodes;
  std::vector<int> order = hierarchy.order;
  std::erase_if(order, [&](int node) { return nodes[node].mesh < 0; });
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return nodes[a].mesh < nodes[b].mesh; });
  const JointIndex joints = IndexJoints(hierarchy.skeleton);
  v1::Mesh mesh;
  for (const int node : order) {
    KEYREEL_RETURN_IF_ERROR(About("the mesh of node " + Quoted(hierarchy.nodes[node].name),
                                  ReadParts(input, hierarchy, joints, node, mesh)));
  }
  KEYREEL_RETURN_IF_ERROR(ReadMaterials(input, mesh));
  if (mesh.parts().empty()) return nullptr;
  KEYREEL_RETURN_IF_ERROR(ReadSkins(input, hierarchy, mesh));
  mesh.set_copyright(TextOf(Member(Member(input.json(), "asset"), "copyright")));
  return Mesh::Create(std::move(mesh));
}

}  // namespace keyreel::gltf
