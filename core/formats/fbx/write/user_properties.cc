#include "core/formats/fbx/write/user_properties.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_split.h"
#include "core/model/text.h"
#include "core/model/unique_names.h"
#include "core/model/words.h"

namespace keyreel::fbx_writer {
namespace {

// A user property with one of these names would move or hide its node.
constexpr absl::string_view kBuiltInNames =
    "Lcl Translation,Lcl Rotation,Lcl Scaling,PreRotation,PostRotation,RotationOffset,RotationPivot,RotationOrder,"
    "RotationActive,ScalingOffset,ScalingPivot,ScalingActive,TranslationActive,InheritType,GeometricTranslation,"
    "GeometricRotation,GeometricScaling,DefaultAttributeIndex,QuaternionInterpolate,Visibility,Visibility Inheritance,"
    "Show,Freeze";

bool IsBuiltIn(absl::string_view name) {
  const auto names = absl::StrSplit(kBuiltInNames, ',');
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool HasFbxType(const v1::JointAttribute& attribute) {
  return !attribute.has_numbers() || (attribute.numbers().values_size() >= 2 && attribute.numbers().values_size() <= 4);
}

class PropertyPlacer {
 public:
  PropertyPlacer(Layout& layout, Warnings& warnings)
      : layout_(layout), warnings_(warnings), names_(layout.joints.size()) {
    for (const MeshObject& object : layout.objects) {
      for (const v1::Morph& morph : object.parts.front()->morphs()) morph_curves_.insert(morph.curve());
    }
    // Engines look for a skeleton's curves on its root bone.
    const auto is_limb = [](const Node& node) { return node.kind == NodeKind::kLimb; };
    const auto limb = std::find_if(layout.nodes.begin(), layout.nodes.end(), is_limb);
    if (limb != layout.nodes.end()) root_ = static_cast<int>(limb - layout.nodes.begin());
  }

  void Place(const std::vector<Clip>& clips) {
    for (const Clip& clip : clips) {
      for (const v1::JointAttribute& attribute : clip.attributes) AddAttribute(attribute);
    }
    for (const Clip& clip : clips) {
      for (const auto& [name, curve] : clip.curves) {
        if (!morph_curves_.contains(name) && !layout_.curve_properties.contains(name)) AddCurve(name, clip, *curve);
      }
    }
    Warn(unfit_, "left out ", " with a name or a type that FBX does not allow");
    Warn(differing_, "an FBX node has one value for all takes, so the first clip's is used for ", "");
  }

 private:
  using AttributeKey = std::pair<int, std::string>;

  void AddAttribute(const v1::JointAttribute& attribute) {
    const int node = layout_.joints.at(attribute.joint());
    AttributeKey key(node, attribute.name());
    std::vector<UserProperty>& properties = layout_.nodes[node].properties;
    if (IsBuiltIn(attribute.name()) || !HasFbxType(attribute)) {
      unfit_.emplace(std::move(key), &attribute);
    } else if (names_[node].Reserve(attribute.name())) {
      attributes_.emplace(std::move(key), properties.size());
      properties.push_back({attribute.name(), &attribute});
    } else if (properties[attributes_.at(key)].attribute->SerializeAsString() != attribute.SerializeAsString()) {
      differing_.emplace(std::move(key), &attribute);
    }
  }

  // "Joint.attribute" belongs on that joint, and anything else on the root under its whole name.
  AttributeKey HomeOf(const std::string& curve) const {
    for (size_t dot = curve.rfind('.'); dot != std::string::npos && dot > 0; dot = curve.rfind('.', dot - 1)) {
      const auto joint = layout_.joints.find(absl::string_view(curve.data(), dot));
      if (joint != layout_.joints.end() && dot + 1 < curve.size()) return {joint->second, curve.substr(dot + 1)};
    }
    return {root_, curve};
  }

  void AddCurve(const std::string& name, const Clip& clip, const Track& curve) {
    const AttributeKey home = HomeOf(name);
    const auto& [node, wanted] = home;
    std::vector<UserProperty>& properties = layout_.nodes[node].properties;
    // An attribute may be still in one clip and animated in another.
    if (const auto still = attributes_.find(home); still != attributes_.end()) {
      UserProperty& property = properties[still->second];
      if (!property.animated && property.attribute->has_number()) {
        property.animated = true;
        layout_.curve_properties[name] = {node, still->second};
        return;
      }
    }
    layout_.curve_properties[name] = {node, properties.size()};
    properties.push_back({.name = names_[node].Take(IsBuiltIn(wanted) ? wanted + " curve" : wanted),
                          .animated = true,
                          .rest = KindOfCurve(clip, name) == v1::CURVE_KIND_MORPH ? 0 : curve.value(0)[0]});
  }

  void Warn(const std::map<AttributeKey, const v1::JointAttribute*>& attributes, absl::string_view before,
            absl::string_view after) {
    if (attributes.empty()) return;
    const v1::JointAttribute& first = *attributes.begin()->second;
    warnings_.push_back(absl::StrCat(before, Counted(attributes.size(), "custom attribute"), after, ", such as ",
                                     Quoted(first.name()), " of joint ", Quoted(first.joint()), "."));
  }

  Layout& layout_;
  Warnings& warnings_;
  int root_ = 0;
  absl::flat_hash_set<std::string> morph_curves_;
  // Of each joint's properties.
  std::vector<UniqueNames> names_;
  // Each one's place among its node's properties.
  absl::flat_hash_map<AttributeKey, size_t> attributes_;
  std::map<AttributeKey, const v1::JointAttribute*> unfit_;
  std::map<AttributeKey, const v1::JointAttribute*> differing_;
};

}  // namespace

void PlaceUserProperties(const std::vector<Clip>& clips, Layout& layout, Warnings& warnings) {
  PropertyPlacer(layout, warnings).Place(clips);
}

void WriteUserProperty(const UserProperty& property, Records& records) {
  const std::string& name = property.name;
  const absl::string_view flags = property.animated ? "A+U" : "AU";
  if (property.attribute == nullptr) return records.Property(name, "Number", "", flags, property.rest);
  const v1::JointAttribute& it = *property.attribute;
  if (it.has_number()) return records.Property(name, "Number", "", flags, it.number());
  if (it.has_flag()) return records.Property(name, "Bool", "", flags, int32_t{it.flag()});
  if (it.has_text()) return records.Property(name, "KString", "", "U", it.text());
  if (it.has_integer()) {
    if (!std::in_range<int32_t>(it.integer())) return records.Property(name, "LongLong", "", "U", it.integer());
    return records.Property(name, "Integer", "", flags, static_cast<int32_t>(it.integer()));
  }
  const auto& numbers = it.numbers().values();
  if (numbers.size() == 2) return records.Property(name, "Vector2D", "Vector2", "U", numbers[0], numbers[1]);
  const glm::dvec3 first(numbers[0], numbers[1], numbers[2]);
  if (numbers.size() == 3) return records.Property(name, "Vector", "", flags, first);
  records.Property(name, "Vector4D", "Vector4", "U", first, numbers[3]);
}

}  // namespace keyreel::fbx_writer
