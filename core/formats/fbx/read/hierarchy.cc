#include "core/formats/fbx/read/hierarchy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/formats/fbx/own_properties.h"
#include "core/formats/node_names.h"
#include "core/model/text.h"
#include "core/model/unique_names.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/world.h"

namespace keyreel::fbx_in {
namespace {

// Far more than any scene holds, and small enough that a few can be multiplied within a float.
constexpr double kLargestNumber = 1e15;

// The last is "spheric XYZ", which is played as XYZ.
constexpr std::array<RotationOrder, 7> kOrders = {{kXyz, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}, kXyz}};

bool HasKeys(const Object& curve_node) {
  return absl::c_any_of(curve_node.sources, [](const Link& link) { return link.object->Is("AnimationCurve"); });
}

class HierarchyReader {
 public:
  HierarchyReader(Objects& objects, const Space& space, bool ignore_pivots)
      : objects_(objects),
        space_(space),
        ignore_pivots_(ignore_pivots),
        nodes_(result_.nodes),
        models_(result_.models) {}

  absl::StatusOr<Hierarchy> Read() && {
    KEYREEL_RETURN_IF_ERROR(Order());
    uses_.resize(nodes_.size());
    std::vector<WorldTransform> world(nodes_.size());
    for (size_t node = 0; node < nodes_.size(); ++node) {
      KEYREEL_RETURN_IF_ERROR(ReadNode(node));
      const int parent = models_[node].parent;
      world[node] = Attach(parent == FbxModel::kNone ? WorldTransform() : world[parent], nodes_[node].local,
                           nodes_[node].inheritance);
      models_[node].world = glm::inverse(space_.OfScene()) * world[node].Matrix() * space_.OfModel();
      KEYREEL_RETURN_IF_ERROR(ReadDeformers(node));
    }
    ChooseJoints();
    NameNodes();
    NameMorphs();
    BuildSkeleton();
    KEYREEL_RETURN_IF_ERROR(Validate(result_.skeleton));
    return std::move(result_);
  }

 private:
  struct Use {
    bool in_skin = false;
    bool has_children = false;
    bool joint = false;
    // For each of the Model's morphs, an index into Hierarchy::morphs.
    std::vector<size_t> morphs;
  };

  static const Object* ParentOf(const Object& model) {
    for (const Link& link : model.destinations) {
      if (link.property.empty() && link.object->Is("Model")) return link.object;
    }
    return nullptr;
  }

  absl::Status Order() {
    absl::flat_hash_map<const Object*, const Object*> parents;
    std::vector<const Object*> tops = objects_.root().Sources("Model");
    for (const Object& object : objects_.all()) {
      if (!object.Is("Model")) continue;
      const Object* parent = parents[&object] = ParentOf(object);
      if (parent == nullptr) tops.push_back(&object);
    }
    KEYREEL_RETURN_IF_ERROR(CheckCount(parents.size(), 4 * kMaxJoints, "nodes"));
    if (parents.empty()) return Invalid("it has no nodes to make a skeleton of. Export it with its objects selected.");
    std::vector<std::pair<const Object*, int>> pending;
    const auto visit_next = [&](std::vector<const Object*> siblings, int parent) {
      for (; !siblings.empty(); siblings.pop_back()) pending.emplace_back(siblings.back(), parent);
    };
    visit_next(std::move(tops), FbxModel::kNone);
    while (!pending.empty()) {
      const auto [object, parent] = pending.back();
      pending.pop_back();
      if (parents.at(object) != (parent == FbxModel::kNone ? nullptr : nodes_[parent].object)) {
        objects_.Warn("some nodes have several parents, and keep only the first.");
        continue;
      }
      const auto index = static_cast<int>(nodes_.size());
      if (!result_.index.emplace(object, index).second) continue;
      nodes_.push_back({object, objects_.PropertiesOf(*object)});
      models_.push_back({.id = object->id, .name = objects_.NameOf(*object), .parent = parent});
      visit_next(object->Sources("Model"), index);
    }
    for (const Object& object : objects_.all()) {
      if (!object.Is("Model") || result_.index.contains(&object)) continue;
      return Damaged(object, "is in or below a cycle of parents.");
    }
    return absl::OkStatus();
  }

  absl::Status Damaged(const Object& model, absl::string_view cause) const {
    return objects_.records().Damaged(*model.record, absl::StrCat("node ", Quoted(objects_.NameOf(model)), " ", cause));
  }

  absl::StatusOr<glm::dvec3> Vector(const Node& node, absl::string_view name, double otherwise) const {
    const Property* property = node.properties.Find(name);
    if (!property) return glm::dvec3(otherwise);
    const glm::dvec3 vector(property->numbers);
    const Values values = objects_.records().ValuesOf(property->record);
    if (values[4].is_number() && values[5].is_number() && values[6].is_number() && !values[7].is_number() &&
        glm::all(glm::lessThanEqual(glm::abs(vector), glm::dvec3(kLargestNumber)))) {
      return vector;
    }
    return Damaged(*node.object, absl::StrCat("needs three numbers of a usable size for its ", name, "."));
  }

  static bool HasLimits(const Properties& properties) {
    for (const char* part : {"Translation", "Rotation", "Scaling"}) {
      if (properties.Integer(absl::StrCat(part, "Active"), 0) == 0) continue;
      for (const char* bound : {"MinX", "MinY", "MinZ", "MaxX", "MaxY", "MaxZ"}) {
        if (properties.Integer(absl::StrCat(part, bound), 0) != 0) return true;
      }
    }
    return false;
  }

  absl::Status ReadNode(size_t index) {
    Node& node = nodes_[index];
    const Properties& properties = node.properties;
    const bool oriented =
        properties.Integer("RotationActive", 1) != 0 && properties.Integer("RotationSpaceForLimitOnly", 0) == 0;
    for (int part = 0; part < kPartCount; ++part) {
      node.used[part] = part <= kScaling || (part <= kPostRotation ? oriented : !ignore_pivots_);
      if (!node.used[part]) continue;
      KEYREEL_ASSIGN_OR_RETURN(node.parts[part], Vector(node, kPartNames[part], part == kScaling ? 1 : 0));
    }
    const int64_t order = oriented ? properties.Integer("RotationOrder", 0) : 0;
    if (order < 0 || order >= std::ssize(kOrders)) return Damaged(*node.object, "has an unknown rotation order.");
    node.order = kOrders[order];
    if (HasLimits(properties)) objects_.Warn("limits on nodes' motion are not applied. Bake them before exporting.");
    const int64_t inherits = properties.Integer("InheritType", 1);
    if (inherits == 0) node.inheritance = v1::SCALE_INHERITANCE_COMPONENTWISE;
    if (inherits == 2) node.inheritance = v1::SCALE_INHERITANCE_IGNORE_PARENT;

    const glm::dquat turn = models_[index].parent == FbxModel::kNone ? space_.turn : Space().turn;
    const glm::dquat rotation = node.Rotation(node.parts);
    node.local = {turn * (space_.unit * Origin(node.parts, rotation)) + 0.0, turn * rotation, node.parts[kScaling]};

    KEYREEL_ASSIGN_OR_RETURN(const glm::dvec3 offset, Vector(node, "GeometricTranslation", 0));
    KEYREEL_ASSIGN_OR_RETURN(const glm::dvec3 angles, Vector(node, "GeometricRotation", 0));
    KEYREEL_ASSIGN_OR_RETURN(const glm::dvec3 size, Vector(node, "GeometricScaling", 1));
    models_[index].geometric =
        glm::scale(glm::translate(glm::dmat4(1.0), offset) * glm::mat4_cast(FromEuler(angles, kXyz)), size);
    return absl::OkStatus();
  }

  // Objects can be shared, so the work of each visit is counted.
  absl::StatusOr<std::vector<const Object*>> Visit(const Object& object, absl::string_view type) {
    constexpr size_t kUnitsPerSource = 4;
    KEYREEL_RETURN_IF_ERROR(objects_.Spend(kUnitsPerSource * object.sources.size() + object.record->descendants +
                                           object.stored_name.size() / 16));
    return object.Sources(type);
  }

  absl::Status ReadDeformers(size_t node) {
    for (const Object* geometry : nodes_[node].object->Sources("Geometry")) {
      models_[node].has_mesh |= geometry->subtype == "Mesh";
      KEYREEL_ASSIGN_OR_RETURN(const auto deformers, Visit(*geometry, "Deformer"));
      // FBX 7.1 has no channels: its shapes are part of the geometry.
      for (const Record* shape : Children(geometry->record)) {
        if (shape->name == "Shape") KEYREEL_RETURN_IF_ERROR(ReadShape(*shape, *geometry, node));
      }
      for (const Object* deformer : deformers) {
        if (deformer->subtype == "VertexCacheDeformer") objects_.Warn("vertex caches are left out.");
        KEYREEL_ASSIGN_OR_RETURN(const auto parts, Visit(*deformer, "Deformer"));
        for (const Object* part : parts) {
          if (part->subtype == "Cluster") KEYREEL_RETURN_IF_ERROR(ReadCluster(*part, models_[node]));
          if (part->subtype == "BlendShapeChannel") KEYREEL_RETURN_IF_ERROR(ReadChannel(*part, *geometry, node));
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadCluster(const Object& object, FbxModel& mesh) {
    KEYREEL_ASSIGN_OR_RETURN(const auto bones, Visit(object, "Model"));
    const Record* const own = Child(object.record, "Transform");
    const Record* const link = Child(object.record, "TransformLink");
    if (bones.empty() || !own || !link) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(objects_.Spend(16 + (own->values.size() + link->values.size()) / 64));
    FbxCluster& cluster = mesh.clusters.emplace_back(FbxCluster{.model = result_.index.at(bones[0])});
    uses_[cluster.model].in_skin = true;
    KEYREEL_ASSIGN_OR_RETURN(cluster.mesh_to_bone, ReadMatrix(objects_.records(), *object.record, own->name));
    KEYREEL_ASSIGN_OR_RETURN(cluster.bone_to_scene, ReadMatrix(objects_.records(), *object.record, link->name));
    return absl::OkStatus();
  }

  // `record` stands for the channel, which several nodes may share.
  absl::Status AddMorph(const Record& record, const std::string& name, MorphChannel channel, size_t node) {
    if (!(std::abs(channel.weight) <= kLargestNumber)) {
      return objects_.records().Damaged(record, "a blend shape's weight is not a usable number.");
    }
    KEYREEL_RETURN_IF_ERROR(objects_.Spend(16 + name.size() / 4));
    models_[node].morphs.push_back({.channel = name, .default_weight = static_cast<float>(channel.weight / 100)});
    const auto [entry, added] = channels_.emplace(&record, result_.morphs.size());
    uses_[node].morphs.push_back(entry->second);
    if (added) result_.morphs.push_back(std::move(channel));
    return CheckCount(result_.morphs.size(), kMaxCurves, "blend shapes");
  }

  absl::Status ReadShape(const Record& shape, const Object& geometry, size_t node) {
    KEYREEL_RETURN_IF_ERROR(objects_.Spend(geometry.record->descendants / 16));
    const std::string name(objects_.records().ValuesOf(&shape)[0].text);
    const double weight = objects_.PropertiesOf(geometry).Number(name, 0);
    KEYREEL_RETURN_IF_ERROR(AddMorph(shape, name, {&geometry, &geometry, name, Label(name), weight}, node));
    models_[node].morphs.back().shapes = {name};
    return absl::OkStatus();
  }

  absl::Status ReadChannel(const Object& object, const Object& geometry, size_t node) {
    const double field = objects_.records().ValuesOf(Child(object.record, "DeformPercent"))[0].real;
    const double weight = objects_.PropertiesOf(object).Number("DeformPercent", field);
    const std::string name = objects_.NameOf(object);
    const MorphChannel channel{&object, &geometry, name.substr(name.find('.') + 1), Label(name), weight};
    KEYREEL_RETURN_IF_ERROR(AddMorph(*object.record, name, channel, node));
    FbxMorph& morph = models_[node].morphs.back();
    KEYREEL_ASSIGN_OR_RETURN(const auto shapes, Visit(object, "Geometry"));
    for (const Object* shape : shapes) {
      KEYREEL_RETURN_IF_ERROR(objects_.Spend(shape->stored_name.size() / 16));
      morph.shapes.push_back(objects_.NameOf(*shape));
    }
    return absl::OkStatus();
  }

  // Whether a take may move it, or animates one of its custom attributes.
  bool IsAnimated(const Node& node) {
    return absl::c_any_of(node.object->sources, [&](const Link& link) {
      if (!link.object->Is("AnimationCurveNode")) return false;
      const Property* property = node.properties.Find(link.property);
      if (!absl::c_linear_search(kPartNames, link.property) && !(property && property->custom)) return false;
      const auto [entry, added] = keyed_.emplace(link.object, false);
      if (added) entry->second = HasKeys(*link.object);
      return entry->second;
    });
  }

  // Our writer's mark on a node holds for as long as nobody has made anything more of that node.
  std::optional<std::string> PartName(size_t index) {
    const Node& node = nodes_[index];
    const Use& use = uses_[index];
    const Property* mark = node.properties.Find(kPartNameProperty);
    if (!mark || !models_[index].has_mesh || !models_[index].clusters.empty() || use.in_skin || use.has_children ||
        !(node.local == Transform()) || node.inheritance != v1::SCALE_INHERITANCE_UNSPECIFIED || IsAnimated(node)) {
      return std::nullopt;
    }
    return Label(objects_.records().Unescape(mark->value.text));
  }

  // As in glTF, every node is a joint except a skinned mesh, camera or light that stays still and has no children.
  void ChooseJoints() {
    for (const FbxModel& model : models_) {
      if (model.parent != FbxModel::kNone) uses_[model.parent].has_children = true;
    }
    std::vector<bool> moves(nodes_.size());
    for (size_t node = 0; node < nodes_.size(); ++node) {
      FbxModel& model = models_[node];
      model.part = PartName(node);
      if (model.part) continue;
      const absl::string_view kind = nodes_[node].object->subtype;
      moves[node] = uses_[node].in_skin || kind == "LimbNode" || IsAnimated(nodes_[node]) ||
                    (model.parent != FbxModel::kNone && moves[model.parent]);
      const bool device = absl::StartsWith(kind, "Camera") || kind == "Light";
      if (device) objects_.Warn("the properties of cameras and lights are left out.");
      uses_[node].joint = moves[node] || uses_[node].has_children || (!device && model.clusters.empty());
    }
    if (absl::c_none_of(uses_, [](const Use& use) { return use.joint; })) uses_[0].joint = true;
  }

  void NameNodes() {
    std::vector<NodeToName> nodes(nodes_.size());
    for (size_t node = 0; node < nodes.size(); ++node) {
      nodes_[node].name = Label(models_[node].name);
      nodes[node] = {nodes_[node].name, models_[node].parent, uses_[node].joint, uses_[node].in_skin};
    }
    std::vector<int> order(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::string> names = UniqueNodeNames(nodes, order);
    for (size_t node = 0; node < nodes.size(); ++node) nodes_[node].name = std::move(names[node]);
  }

  // A channel's name alone names its curve, unless another channel has it too.
  void NameMorphs() {
    absl::flat_hash_map<std::string, int> users;
    for (const MorphChannel& morph : result_.morphs) ++users[morph.curve];
    UniqueNames curves;
    std::vector<bool> named;
    named.reserve(result_.morphs.size());
    for (const MorphChannel& morph : result_.morphs) {
      named.push_back(!morph.curve.empty() && users[morph.curve] == 1 && curves.Reserve(morph.curve));
    }
    for (size_t node = 0; node < nodes_.size(); ++node) {
      for (size_t place = 0; place < uses_[node].morphs.size(); ++place) {
        const size_t channel = uses_[node].morphs[place];
        std::string& curve = result_.morphs[channel].curve;
        if (!named[channel]) {
          const std::string own = curve.empty() ? absl::StrCat("[", place, "]") : "." + curve;
          curve = curves.Take(Label(nodes_[node].name + own));
          named[channel] = true;
        }
        models_[node].morphs[place].curve = curve;
      }
    }
  }

  void BuildSkeleton() {
    std::vector<Joint>& joints = result_.skeleton.joints;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      Node& node = nodes_[index];
      if (!uses_[index].joint) continue;
      const int parent = models_[index].parent;
      node.joint = static_cast<int>(joints.size());
      models_[index].joint = node.name;
      joints.push_back({node.name, parent == FbxModel::kNone ? Joint::kNoParent : nodes_[parent].joint, node.local,
                        node.inheritance});
    }
  }

  Objects& objects_;
  const Space& space_;
  const bool ignore_pivots_;
  Hierarchy result_;
  std::vector<Node>& nodes_;
  std::vector<FbxModel>& models_;
  std::vector<Use> uses_;
  absl::flat_hash_map<const Record*, size_t> channels_;
  absl::flat_hash_map<const Object*, bool> keyed_;
};

}  // namespace

glm::dvec3 Origin(const Parts& parts, const glm::dquat& rotation) {
  const glm::dvec3 arm =
      parts[kScalingOffset] + parts[kScalingPivot] - parts[kRotationPivot] - parts[kScaling] * parts[kScalingPivot];
  return parts[kTranslation] + parts[kRotationOffset] + (parts[kRotationPivot] + rotation * arm);
}

glm::dmat4 Space::OfScene() const { return glm::mat4_cast(turn) * OfModel(); }

glm::dmat4 Space::OfModel() const { return glm::scale(glm::dmat4(1.0), glm::dvec3(unit)); }

glm::dquat Node::Rotation(const Parts& values) const {
  return FromEuler(values[kPreRotation], kXyz) * FromEuler(values[kRotation], order) *
         glm::conjugate(FromEuler(values[kPostRotation], kXyz));
}

absl::StatusOr<Hierarchy> ReadHierarchy(Objects& objects, const Space& space, bool ignore_pivots) {
  return HierarchyReader(objects, space, ignore_pivots).Read();
}

bool IsCustomAttribute(const Property& property) {
  static constexpr std::array<absl::string_view, 5> kNotes = {"currentUVSet", "filmboxTypeID", "lockInfluenceWeights",
                                                              "liw", "MaxHandle"};
  return property.custom && !property.name.empty() && !absl::c_linear_search(kNotes, property.name) &&
         !absl::StartsWith(property.name, "mr displacement ");
}

absl::StatusOr<glm::dmat4> ReadMatrix(Records& records, const Record& owner, absl::string_view name) {
  constexpr size_t kNumbers = 16;
  std::vector<double> numbers;
  if (const Record* array = Child(&owner, name)) KEYREEL_RETURN_IF_ERROR(records.Read(*array, kNumbers, numbers));
  if (numbers.size() == kNumbers && absl::c_all_of(numbers, [](double it) { return std::abs(it) <= kLargestNumber; })) {
    return glm::make_mat4(numbers.data());
  }
  return records.Damaged(owner, absl::StrCat(name, " needs 16 numbers of a usable size."));
}

}  // namespace keyreel::fbx_in
