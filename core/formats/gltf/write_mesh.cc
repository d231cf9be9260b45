#include "core/formats/gltf/write_mesh.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "core/formats/gltf/conform.h"
#include "core/formats/gltf/extras.h"
#include "core/formats/gltf/materials.h"
#include "core/formats/matrices.h"
#include "core/formats/mesh_objects.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

using Floats = google::protobuf::RepeatedField<float>;
using GeometryPtr = std::shared_ptr<const v1::Geometry>;

// A skin's joints need a common root, so this puts a node above the skeleton's tops if they have none.
void JoinTops(const Skeleton& skeleton, const std::vector<std::vector<size_t>>& skins, Output& output) {
  std::vector<size_t> tops;
  tops.reserve(skeleton.joints.size());
  for (const Joint& joint : skeleton.joints)
    tops.push_back(joint.parent == Joint::kNoParent ? tops.size() : tops[joint.parent]);
  const auto is_split = [&](const std::vector<size_t>& joints) {
    return std::any_of(joints.begin(), joints.end(), [&](size_t joint) { return tops[joint] != tops[joints[0]]; });
  };
  if (std::none_of(skins.begin(), skins.end(), is_split)) return;
  Json children = std::exchange(output.json()["scenes"][0]["nodes"], Json::array());
  const size_t root = output.AddHelperNode("Armature", std::nullopt);
  output.json()["nodes"][root]["children"] = std::move(children);
}

void WriteSkin(const std::string& name, const std::vector<size_t>& joints, std::vector<float> matrices,
               Output& output) {
  // The last row must be exactly 0, 0, 0, 1.
  for (size_t at = 3; at < matrices.size(); at += 4) {
    const float wanted = at % 16 == 15 ? 1 : 0;
    if (matrices[at] != wanted) matrices[at] = wanted;
  }
  Json accessor = Output::Accessor(Component::kFloat, matrices.size(), 16);
  const size_t size = BytesOf(matrices).size();
  accessor["bufferView"] =
      output.AddView(size, [numbers = std::move(matrices)](ByteSink& sink) { return sink.Write(BytesOf(numbers)); });
  Json skin;
  if (!name.empty()) skin["name"] = name;
  skin["inverseBindMatrices"] = output.Add("accessors", std::move(accessor));
  absl::flat_hash_set<size_t> listed;
  // A node may be listed once, so a repeat is a child in the same place.
  for (const size_t joint : joints)
    skin["joints"].push_back(listed.insert(joint).second ? joint : output.AddHelperNode("", joint));
  output.Add("skins", std::move(skin));
}

class PrimitiveWriter {
 public:
  PrimitiveWriter(GeometryPtr geometry, Output& output)
      : geometry_(std::move(geometry)), vertices_(geometry_->positions_size() / 3), output_(output) {}

  Json Write(size_t uv_sets_needed) {
    Json primitive;
    Json& attributes = primitive["attributes"];
    attributes["POSITION"] = AddPositions(geometry_->positions());
    AddIfAny("NORMAL", geometry_->normals(), 3, attributes);
    AddIfAny("TANGENT", geometry_->tangents(), 4, attributes);
    AddIfAny("COLOR_0", geometry_->colors(), 4, attributes);
    for (int set = 0; set < std::max(geometry_->uv_sets_size(), static_cast<int>(uv_sets_needed)); ++set) {
      const v1::UvSet& it = set < geometry_->uv_sets_size() ? geometry_->uv_sets(set) : v1::UvSet::default_instance();
      attributes[absl::StrCat("TEXCOORD_", set)] = output_.Add("accessors", FloatAccessor(it.values(), 2));
    }
    for (size_t set = 0; set < geometry_->joints_size() / (4 * vertices_); ++set) {
      attributes[absl::StrCat("JOINTS_", set)] = AddSet<uint16_t>(geometry_->joints(), set, Component::kUnsignedShort);
      attributes[absl::StrCat("WEIGHTS_", set)] = AddSet<float>(geometry_->weights(), set, Component::kFloat);
    }
    for (const v1::MorphDeltas& morph : geometry_->morphs()) {
      Json target;
      target["POSITION"] = AddPositions(morph.positions());
      AddIfAny("NORMAL", morph.normals(), 3, target);
      AddIfAny("TANGENT", morph.tangents(), 3, target);
      primitive["targets"].push_back(std::move(target));
    }
    if (!geometry_->indices().empty()) primitive["indices"] = AddIndices();
    if (geometry_->topology() == v1::TOPOLOGY_POINTS) primitive["mode"] = TINYGLTF_MODE_POINTS;
    if (geometry_->topology() == v1::TOPOLOGY_LINES) primitive["mode"] = TINYGLTF_MODE_LINE;
    return primitive;
  }

 private:
  // The recipe keeps the geometry alive.
  size_t AddView(absl::string_view bytes, ViewTarget target) {
    const auto recipe = [owner = geometry_, bytes](ByteSink& sink) { return sink.Write(bytes); };
    return output_.AddView(bytes.size(), recipe, target);
  }

  // No numbers stand for zeros.
  Json FloatAccessor(const Floats& numbers, int width) {
    Json accessor = Output::Accessor(Component::kFloat, vertices_ * width, width);
    if (!numbers.empty()) accessor["bufferView"] = AddView(BytesOf(numbers), ViewTarget::kVertices);
    return accessor;
  }

  void AddIfAny(const char* name, const Floats& numbers, int width, Json& attributes) {
    if (!numbers.empty()) attributes[name] = output_.Add("accessors", FloatAccessor(numbers, width));
  }

  size_t AddPositions(const Floats& numbers) {
    std::vector<float> least(3);
    std::vector<float> most(3);
    for (int at = 0; at < numbers.size(); ++at) {
      least[at % 3] = at < 3 ? numbers[at] : std::min(least[at % 3], numbers[at]);
      most[at % 3] = at < 3 ? numbers[at] : std::max(most[at % 3], numbers[at]);
    }
    Json accessor = FloatAccessor(numbers, 3);
    accessor["min"] = least;
    accessor["max"] = most;
    return output_.Add("accessors", std::move(accessor));
  }

  // Four of each vertex's influences.
  template <typename T, typename Numbers>
  size_t AddSet(const Numbers& numbers, size_t set, Component component) {
    const auto recipe = [owner = geometry_, all = &numbers, set, vertices = vertices_](ByteSink& sink) {
      std::vector<T> chosen(4 * vertices);
      const size_t stride = all->size() / vertices;
      for (size_t at = 0; at < chosen.size(); ++at)
        chosen[at] = static_cast<T>(all->data()[at / 4 * stride + 4 * set + at % 4]);
      return sink.Write(BytesOf(chosen));
    };
    Json accessor = Output::Accessor(component, 4 * vertices_, 4);
    accessor["bufferView"] = output_.AddView(4 * vertices_ * sizeof(T), recipe, ViewTarget::kVertices);
    return output_.Add("accessors", std::move(accessor));
  }

  size_t AddIndices() {
    const auto& indices = geometry_->indices();
    const bool narrow = vertices_ <= UINT16_MAX;
    const auto write_narrow = [owner = geometry_](ByteSink& sink) {
      return sink.Write(BytesOf(std::vector<uint16_t>(owner->indices().begin(), owner->indices().end())));
    };
    Json accessor = Output::Accessor(narrow ? Component::kUnsignedShort : Component::kUnsignedInt, indices.size(), 1);
    accessor["bufferView"] =
        narrow ? output_.AddView(indices.size() * sizeof(uint16_t), write_narrow, ViewTarget::kIndices)
               : AddView(BytesOf(indices), ViewTarget::kIndices);
    return output_.Add("accessors", std::move(accessor));
  }

  GeometryPtr geometry_;
  size_t vertices_;
  Output& output_;
};

Json WritePrimitive(const v1::MeshPart& part, const v1::Mesh& mesh, Output& output) {
  GeometryPtr geometry(GeometryPtr(), &part.geometry());
  if (!Conforms(*geometry)) {
    const auto copy = std::make_shared<v1::Geometry>(*geometry);
    if (Conform(*copy)) {
      output.Warn("skin weights that do not add up to 1, or colours beyond 0 to 1, are corrected, as glTF requires.");
    }
    geometry = copy;
  }
  const size_t uv_sets = part.has_material() ? UvSetsNeeded(mesh.materials(static_cast<int>(part.material()))) : 0;
  Json primitive = PrimitiveWriter(std::move(geometry), output).Write(uv_sets);
  if (part.has_material()) primitive["material"] = part.material();
  return primitive;
}

// Starts a glTF mesh, with no primitives yet, and gives its node.
size_t AddObject(const v1::MeshPart& part, const JointIndex& joints, Output& output) {
  std::optional<size_t> holder;
  if (!part.joint().empty() && !part.has_skin()) holder = joints.at(part.joint());
  const bool is_free = holder && !output.json()["nodes"][*holder].contains("mesh");
  const size_t index = is_free ? *holder : output.AddHelperNode(part.name(), holder);
  Json& node = output.json()["nodes"][index];
  Json mesh = Json::object();
  if (!part.name().empty()) mesh["name"] = part.name();
  const auto is_named = [](const v1::Morph& morph) { return !morph.name().empty(); };
  const bool any_named = std::any_of(part.morphs().begin(), part.morphs().end(), is_named);
  for (const v1::Morph& morph : part.morphs()) {
    mesh["weights"].push_back(morph.default_weight());
    // Blender refuses a file in which a target's name is the empty text.
    if (any_named) mesh["extras"]["targetNames"].push_back(is_named(morph) ? Json(morph.name()) : Json());
    MakeOurExtras(node)["curves"].push_back(morph.curve());
  }
  node["mesh"] = output.Add("meshes", std::move(mesh));
  if (part.has_skin()) node["skin"] = part.skin();
  if (part.has_skin() && !part.joint().empty()) MakeOurExtras(node)["joint"] = part.joint();
  return index;
}

}  // namespace

std::vector<MorphedNode> WriteMesh(const Mesh& mesh, const Skeleton& skeleton, Output& output) {
  const v1::Mesh& data = mesh.data();
  const JointIndex joints = IndexJoints(skeleton);
  std::vector<std::vector<size_t>> skins;
  for (const v1::Skin& skin : data.skins()) {
    skins.emplace_back();
    for (const std::string& joint : skin.joints()) skins.back().push_back(joints.at(joint));
  }
  JoinTops(skeleton, skins, output);
  for (int skin = 0; skin < data.skins_size(); ++skin) {
    const Floats& matrices = data.skins(skin).inverse_bind_matrices();
    WriteSkin(data.skins(skin).name(), skins[skin], {matrices.begin(), matrices.end()}, output);
  }
  WriteMaterials(data, output);
  std::vector<MorphedNode> morphed;
  const v1::MeshPart* previous = nullptr;
  for (const v1::MeshPart& part : data.parts()) {
    if (previous == nullptr || !AreOneObject(*previous, part)) {
      const size_t node = AddObject(part, joints, output);
      if (!part.morphs().empty()) morphed.push_back({node, &part});
    }
    Json primitive = WritePrimitive(part, data, output);
    output.json()["meshes"].back()["primitives"].push_back(std::move(primitive));
    previous = &part;
  }
  if (!data.copyright().empty()) output.json()["asset"]["copyright"] = data.copyright();
  return morphed;
}

void WriteBareSkin(const Skeleton& skeleton, Output& output) {
  std::vector<glm::dmat4> world;
  std::vector<float> matrices;
  for (const Joint& joint : skeleton.joints) {
    world.push_back((joint.parent == Joint::kNoParent ? glm::dmat4(1) : world[joint.parent]) * ToMatrix(joint.rest));
    glm::dmat4 inverse = glm::inverse(world.back());
    if (!IsUsable(inverse)) inverse = glm::dmat4(1);
    for (int at = 0; at < 16; ++at) matrices.push_back(static_cast<float>(inverse[at / 4][at % 4]));
  }
  std::vector<size_t> joints(skeleton.joints.size());
  std::iota(joints.begin(), joints.end(), 0);
  JoinTops(skeleton, {joints}, output);
  WriteSkin("Armature", joints, std::move(matrices), output);
}

}  // namespace keyreel::gltf
