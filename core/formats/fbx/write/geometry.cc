#include "core/formats/fbx/write/geometry.h"

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "core/formats/fbx/write/materials.h"
#include "core/formats/matrices.h"
#include "core/model/geometry.h"

namespace keyreel::fbx_writer {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

void Append(const glm::dvec3& vector, std::vector<double>& numbers) {
  numbers.insert(numbers.end(), {vector.x, vector.y, vector.z});
}

struct Influence {
  std::vector<int32_t> vertices;
  std::vector<double> weights;
};

class ObjectWriter {
 public:
  ObjectWriter(const MeshObject& object, const Layout& layout, const std::vector<Id>& models, Objects& objects)
      : parts_(object.parts),
        first_(*parts_.front()),
        layout_(layout),
        node_(layout.nodes[object.node]),
        model_(models[object.node]),
        models_(models),
        objects_(objects),
        records_(objects.records()) {
    // Every program expects a skinned mesh to have been bound where its node puts it.
    if (first_.has_skin()) to_node_ = glm::inverse(node_.rest) * layout.skins[first_.skin()].to_world;
    const glm::dmat3 basis(to_node_);
    normals_to_node_ = glm::transpose(glm::inverse(basis)) * std::cbrt(std::abs(glm::determinant(basis)));
  }

  void Write(const v1::Mesh& mesh, Materials& materials, MorphChannels& channels) {
    const Id geometry = WriteSurface(ConnectMaterials(materials));
    objects_.Connect(geometry, model_);
    if (!first_.morphs().empty()) objects_.Connect(WriteBlendShape(channels), geometry);
    if (first_.has_skin()) objects_.Connect(WriteSkin(mesh.skins(static_cast<int>(first_.skin())).name()), geometry);
  }

 private:
  // Calls visit(geometry, vertex within that geometry, vertex within the object).
  template <typename Visit>
  void ForEachVertex(const Visit& visit) const {
    int32_t overall = 0;
    for (const v1::MeshPart* part : parts_) {
      for (int vertex = 0; vertex < VertexCount(part->geometry()); ++vertex) visit(part->geometry(), vertex, overall++);
    }
  }

  template <typename Visit>
  std::vector<double> Gather(const Visit& visit) const {
    std::vector<double> numbers;
    ForEachVertex([&](const v1::Geometry& geometry, int vertex, int32_t) { visit(geometry, vertex, numbers); });
    return numbers;
  }

  // The vertex at each corner of each triangle.
  std::vector<int32_t> Corners() const {
    std::vector<int32_t> corners;
    int32_t base = 0;
    for (const v1::MeshPart* part : parts_) {
      const v1::Geometry& geometry = part->geometry();
      for (int corner = 0; corner < CornerCount(geometry); ++corner)
        corners.push_back(base + VertexAtCorner(geometry, corner));
      base += VertexCount(geometry);
    }
    return corners;
  }

  // Gives each triangle's material, as its place among the Model's, or just one if all have the same.
  std::vector<int32_t> ConnectMaterials(Materials& materials) {
    if (std::none_of(parts_.begin(), parts_.end(), [](const v1::MeshPart* it) { return it->has_material(); }))
      return {};
    absl::flat_hash_map<Id, int32_t> slots;
    std::vector<int32_t> triangles;
    for (const v1::MeshPart* part : parts_) {
      const auto [slot, is_new] = slots.emplace(materials.Of(*part), static_cast<int32_t>(slots.size()));
      if (is_new) objects_.Connect(slot->first, model_);
      triangles.insert(triangles.end(), CornerCount(part->geometry()) / 3, slot->second);
    }
    if (slots.size() == 1) triangles.resize(1);
    return triangles;
  }

  Id WriteSurface(const std::vector<int32_t>& materials) {
    const Id id = objects_.Open("Geometry", node_.joint.name, "Geometry", "Mesh");
    records_.Leaf("Vertices", Gather([&](const v1::Geometry& geometry, int vertex, std::vector<double>& numbers) {
                    const glm::dvec4 position(VectorAt(geometry.positions(), vertex), 1);
                    Append(glm::dvec3(to_node_ * position) * kCentimetres, numbers);
                  }));
    const std::vector<int32_t> corners = Corners();
    std::vector<int32_t> polygons = corners;
    for (size_t last = 2; last < polygons.size(); last += 3) polygons[last] = ~polygons[last];
    records_.Leaf("PolygonVertexIndex", polygons);
    records_.Leaf("GeometryVersion", 124);
    if (!first_.geometry().normals().empty()) WriteNormals();
    if (!first_.geometry().colors().empty()) WriteColors(corners);
    for (int set = 0; set < first_.geometry().uv_sets_size(); ++set) WriteUvs(set, corners);
    if (!materials.empty()) {
      OpenElement("LayerElementMaterial", 0, "", materials.size() == 1 ? "AllSame" : "ByPolygon", "IndexToDirect");
      records_.Leaf("Materials", materials);
      records_.Close();
    }
    WriteLayers();
    records_.Close();
    return id;
  }

  void OpenElement(const char* type, int32_t layer, const std::string& name, const char* mapping,
                   const char* reference) {
    layers_[layer].push_back(type);
    records_.Open(type, layer);
    records_.Leaf("Version", 101);
    records_.Leaf("Name", name);
    records_.Leaf("MappingInformationType", mapping);
    records_.Leaf("ReferenceInformationType", reference);
  }

  void WriteNormals() {
    OpenElement("LayerElementNormal", 0, "", "ByVertice", "Direct");
    records_.Leaf("Normals", Gather([&](const v1::Geometry& geometry, int vertex, std::vector<double>& numbers) {
                    const glm::dvec3 normal = normals_to_node_ * VectorAt(geometry.normals(), vertex);
                    Append(glm::length(normal) > 0 ? glm::normalize(normal) : normal, numbers);
                  }));
    records_.Close();
  }

  void WriteColors(const std::vector<int32_t>& corners) {
    OpenElement("LayerElementColor", 0, "Color", "ByPolygonVertex", "IndexToDirect");
    records_.Leaf("Colors", Gather([](const v1::Geometry& geometry, int vertex, std::vector<double>& numbers) {
                    const float* color = geometry.colors().data() + 4 * vertex;
                    numbers.insert(numbers.end(), color, color + 4);
                  }));
    records_.Leaf("ColorIndex", corners);
    records_.Close();
  }

  void WriteUvs(int set, const std::vector<int32_t>& corners) {
    OpenElement("LayerElementUV", set, UvSetName(set), "ByPolygonVertex", "IndexToDirect");
    records_.Leaf("UV", Gather([set](const v1::Geometry& geometry, int vertex, std::vector<double>& numbers) {
                    // FBX's origin is the image's bottom left.
                    const Floats& uvs = geometry.uv_sets(set).values();
                    numbers.insert(numbers.end(), {double{uvs[2 * vertex]}, 1.0 - uvs[2 * vertex + 1]});
                  }));
    records_.Leaf("UVIndex", corners);
    records_.Close();
  }

  void WriteLayers() {
    for (const auto& [layer, types] : layers_) {
      records_.Open("Layer", layer);
      records_.Leaf("Version", 100);
      for (const char* type : types) {
        records_.Open("LayerElement");
        records_.Leaf("Type", type);
        records_.Leaf("TypedIndex", layer);
        records_.Close();
      }
      records_.Close();
    }
  }

  Id WriteBlendShape(MorphChannels& channels) {
    const Id id = objects_.Open("Deformer", node_.joint.name + "Shapes", "Deformer", "BlendShape");
    records_.Leaf("Version", 100);
    records_.Close();
    for (int index = 0; index < first_.morphs_size(); ++index) {
      const v1::Morph& morph = first_.morphs(index);
      const double percent = morph.default_weight() * kPercent;
      const Id channel = objects_.Open("Deformer", morph.curve(), "SubDeformer", "BlendShapeChannel");
      records_.Leaf("Version", 100);
      records_.Open("Properties70");
      records_.Property("DeformPercent", "Number", "", "A+", percent);
      records_.Close();
      records_.Leaf("DeformPercent", percent);
      records_.Leaf("FullWeights", std::vector<double>{kPercent});
      records_.Close();
      objects_.Connect(channel, id);
      objects_.Connect(WriteShape(index, morph.name().empty() ? morph.curve() : morph.name()), channel);
      channels[morph.curve()].push_back(channel);
    }
    return id;
  }

  Id WriteShape(int morph, const std::string& name) {
    std::vector<int32_t> vertices;
    std::vector<double> positions;
    std::vector<double> normals;
    ForEachVertex([&](const v1::Geometry& geometry, int vertex, int32_t overall) {
      const glm::dvec3 position = VectorAt(geometry.morphs(morph).positions(), vertex);
      const glm::dvec3 normal = VectorAt(geometry.morphs(morph).normals(), vertex);
      // The first is always listed, as some programs drop a shape that is empty.
      if (overall > 0 && position == glm::dvec3(0) && normal == glm::dvec3(0)) return;
      vertices.push_back(overall);
      Append(glm::dmat3(to_node_) * position * kCentimetres, positions);
      Append(normals_to_node_ * normal, normals);
    });
    const Id id = objects_.Open("Geometry", name, "Geometry", "Shape");
    records_.Leaf("Version", 100);
    records_.Leaf("Indexes", vertices);
    records_.Leaf("Vertices", positions);
    records_.Leaf("Normals", normals);
    records_.Close();
    return id;
  }

  // By the joint's place in the skin. A vertex's weights add up to 1.
  std::map<uint32_t, Influence> Influences() const {
    std::map<uint32_t, Influence> influences;
    ForEachVertex([&](const v1::Geometry& geometry, int vertex, int32_t overall) {
      const int count = geometry.joints_size() / VertexCount(geometry);
      const float* weights = geometry.weights().data() + vertex * count;
      const double sum = std::accumulate(weights, weights + count, 0.0);
      for (int at = 0; at < count; ++at) {
        if (weights[at] == 0) continue;
        Influence& influence = influences[geometry.joints(vertex * count + at)];
        if (influence.vertices.empty() || influence.vertices.back() != overall) {
          influence.vertices.push_back(overall);
          influence.weights.push_back(0);
        }
        influence.weights.back() += weights[at] / sum;
      }
    });
    return influences;
  }

  Id WriteSkin(const std::string& name) {
    const Id id = objects_.Open("Deformer", name, "Deformer", "Skin");
    records_.Leaf("Version", 101);
    records_.Leaf("Link_DeformAcuracy", 50.0);
    records_.Leaf("SkinningType", "Linear");
    records_.Close();
    const PlacedSkin& skin = layout_.skins[first_.skin()];
    for (const auto& [joint, influence] : Influences()) {
      const Id cluster = WriteCluster(layout_.nodes[skin.nodes[joint]], skin.from_world[joint], influence);
      objects_.Connect(cluster, id);
      objects_.Connect(models_[skin.nodes[joint]], cluster);
    }
    return id;
  }

  Id WriteCluster(const Node& bone, const glm::dmat4& from_world, const Influence& influence) {
    const Id id = objects_.Open("Deformer", bone.joint.name, "SubDeformer", "Cluster");
    records_.Leaf("Version", 100);
    records_.Leaf("UserData", "", "");
    records_.Leaf("Indexes", influence.vertices);
    records_.Leaf("Weights", influence.weights);
    records_.Leaf("Transform", InCentimetres(from_world * node_.rest));
    const glm::dmat4 bind = IsUsable(from_world) ? glm::inverse(from_world) : bone.bind;
    records_.Leaf("TransformLink", InCentimetres(bind, bone.nudge));
    if (bone.armature != Joint::kNoParent) {
      records_.Leaf("TransformAssociateModel", InCentimetres(layout_.nodes[bone.armature].bind));
    }
    records_.Close();
    return id;
  }

  const std::vector<const v1::MeshPart*>& parts_;
  const v1::MeshPart& first_;
  const Layout& layout_;
  const Node& node_;
  Id model_;
  const std::vector<Id>& models_;
  Objects& objects_;
  Records& records_;
  glm::dmat4 to_node_{1.0};
  glm::dmat3 normals_to_node_{1.0};
  // The types of element that each layer has.
  std::map<int32_t, std::vector<const char*>> layers_;
};

}  // namespace

MorphChannels WriteGeometry(const v1::Mesh& mesh, const Layout& layout, const std::vector<Id>& models,
                            Objects& objects) {
  Materials materials(mesh, objects);
  MorphChannels channels;
  for (const MeshObject& object : layout.objects) {
    ObjectWriter(object, layout, models, objects).Write(mesh, materials, channels);
  }
  return channels;
}

}  // namespace keyreel::fbx_writer
