#include "core/formats/fbx/read/named_curves.h"

#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/model/text.h"
#include "core/model/unique_names.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel::fbx_in {
namespace {

constexpr absl::string_view kMorphWeight = "DeformPercent";
// In the curve's own unit, where it has no exact form.
constexpr double kCurveTolerance = 1e-4;

// A letter for each of a property's numbers, or nothing if it has only one.
absl::string_view PartLetters(const Property& property) {
  if (property.type == "ColorAndAlpha") return "RGBA";
  if (absl::StartsWith(property.type, "Color")) return "RGB";
  if (property.type == "Vector4D") return "XYZW";
  if (property.type == "Vector2D") return "XY";
  const bool vector = absl::StartsWith(property.type, "Vector") || absl::StartsWith(property.type, "Lcl ") ||
                      property.type == "Translation" || property.type == "Rotation" || property.type == "Scaling";
  return vector ? "XYZ" : "";
}

bool IsFlag(const Property& property) { return absl::EqualsIgnoreCase(property.type, "bool"); }

bool IsInteger(const Property& property) {
  static constexpr std::array<absl::string_view, 11> kTypes = {
      "longlong", "int", "integer", "enum", "short", "ushort", "uinteger", "ulonglong", "ktime", "byte", "ubyte"};
  return absl::c_any_of(kTypes, [&](absl::string_view type) { return absl::EqualsIgnoreCase(property.type, type); });
}

v1::CurveKind KindCalled(absl::string_view word) {
  for (const v1::CurveKind kind : {v1::CURVE_KIND_UNSPECIFIED, v1::CURVE_KIND_MORPH, v1::CURVE_KIND_MATERIAL}) {
    if (EnumWord(kind) == word) return kind;
  }
  return v1::CURVE_KIND_ATTRIBUTE;
}

class CurveAdder {
 public:
  CurveAdder(Objects& objects, const Hierarchy& hierarchy, const Take& take, Clip& clip)
      : objects_(objects), hierarchy_(hierarchy), take_(take), clip_(clip) {}

  absl::Status Add() {
    for (const MorphChannel& morph : hierarchy_.morphs) {
      KEYREEL_RETURN_IF_ERROR(objects_.Spend(4 + morph.curve.size() / 4));
      names_.Reserve(morph.curve);
      carried_.emplace(morph.object, kMorphWeight);
      carried_.emplace(morph.geometry, morph.property);
      LayeredValue weight = take_.Scalar(*morph.object, kMorphWeight, 0, morph.weight);
      if (weight.contributions.empty()) weight = take_.Scalar(*morph.geometry, morph.property, 0, morph.weight);
      if (!take_.has_keys || (weight.Depends().curves.empty() && weight.At(0).x == 0)) continue;
      KEYREEL_RETURN_IF_ERROR(AddCurve(morph.curve, v1::CURVE_KIND_MORPH, weight, 100));
    }
    for (const Node& node : hierarchy_.nodes) {
      KEYREEL_RETURN_IF_ERROR(objects_.Spend(1 + node.properties.own().size() / 4));
      for (const Property& property : node.properties.own()) {
        if (IsCustomAttribute(property)) KEYREEL_RETURN_IF_ERROR(AddCustom(node, property));
      }
    }
    std::stable_sort(clip_.attributes.begin(), clip_.attributes.end(), ComesBefore);
    // Names that differ in the file can be the same as UTF-8.
    const auto same = [](const auto& a, const auto& b) { return !ComesBefore(a, b); };
    clip_.attributes.erase(std::unique(clip_.attributes.begin(), clip_.attributes.end(), same), clip_.attributes.end());
    WarnOfTheRest();
    return absl::OkStatus();
  }

 private:
  absl::Status AddCurve(const std::string& name, v1::CurveKind kind, const LayeredValue& value, double unit) {
    const Dependencies depends = value.Depends();
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Ticks> ticks, KeyTicks(depends, take_.timeline, objects_));
    const auto motion = [&](Ticks time) { return Sample{{value.At(time).x / unit, 0, 0, 0}}; };
    KEYREEL_ASSIGN_OR_RETURN(
        clip_.curves[name], About("curve " + Quoted(name),
                                  Fit(kCurveWidth, motion, depends, ticks, kCurveTolerance, take_.timeline, objects_)));
    if (kind != v1::CURVE_KIND_UNSPECIFIED) clip_.curve_kinds[name] = kind;
    return absl::OkStatus();
  }

  absl::Status AddCustom(const Node& node, const Property& property) {
    if (node.joint == Joint::kNoParent) {
      objects_.Warn(absl::StrCat("the custom attributes of ", Quoted(node.name), " are left out, as it is no joint."));
      return absl::OkStatus();
    }
    KEYREEL_RETURN_IF_ERROR(objects_.Spend(16 + (node.name.size() + property.record->values.size()) / 4));
    carried_.emplace(node.object, property.name);
    const std::string name = Label(objects_.records().Unescape(property.name));
    const absl::string_view letters = PartLetters(property);
    std::vector<LayeredValue> parts;
    for (int part = 0; part < std::max<int>(static_cast<int>(letters.size()), 1); ++part) {
      parts.push_back(take_.Scalar(*node.object, property.name, part, property.numbers[part]));
    }
    if (absl::c_all_of(parts, [](const LayeredValue& part) { return part.Depends().curves.empty(); })) {
      AddAttribute(node, name, property, parts);
      return absl::OkStatus();
    }
    const Binding& binding = take_.bindings.at({node.object, property.name}).front();
    if (!binding.curve_name.empty() && parts.size() == 1) {
      const std::string curve = Label(objects_.records().Unescape(binding.curve_name));
      return AddCurve(names_.Take(curve), KindCalled(binding.curve_kind), parts[0], 1);
    }
    for (size_t part = 0; part < parts.size(); ++part) {
      const std::string curve = absl::StrCat(node.name, ".", name, letters.empty() ? "" : ".", letters.substr(part, 1));
      KEYREEL_RETURN_IF_ERROR(AddCurve(names_.Take(Label(curve)), v1::CURVE_KIND_ATTRIBUTE, parts[part], 1));
    }
    return absl::OkStatus();
  }

  void AddAttribute(const Node& node, const std::string& name, const Property& property,
                    const std::vector<LayeredValue>& parts) {
    v1::JointAttribute attribute;
    attribute.set_joint(node.name);
    attribute.set_name(name);
    std::vector<double> numbers;
    numbers.reserve(parts.size());
    for (const LayeredValue& part : parts) numbers.push_back(part.At(0).x);
    // A group or a reference has no value.
    if (property.value.kind == Value::Kind::kNone) return;
    if (property.value.kind == Value::Kind::kText) {
      attribute.set_text(ToUtf8(objects_.records().Unescape(property.value.text)));
    } else if (!absl::c_all_of(numbers, [](double number) { return std::isfinite(number); })) {
      return objects_.Warn(absl::StrCat("attribute ", Quoted(name), " is not a number, so it is left out."));
    } else if (numbers.size() > 1) {
      attribute.mutable_numbers()->mutable_values()->Add(numbers.begin(), numbers.end());
    } else if (IsFlag(property)) {
      attribute.set_flag(numbers[0] != 0);
    } else if (IsInteger(property)) {
      attribute.set_integer(numbers[0] == property.value.real ? property.value.integer
                                                              : Value::Real(numbers[0]).integer);
    } else {
      attribute.set_number(numbers[0]);
    }
    clip_.attributes.push_back(std::move(attribute));
  }

  void WarnOfTheRest() {
    // One curve may drive a weight under several names.
    absl::flat_hash_set<const Curve*> weights;
    for (const auto& [target, bindings] : take_.bindings) {
      if (target.second != kMorphWeight || !carried_.contains(target)) continue;
      for (const Binding& binding : bindings) weights.insert(binding.parts[0].curve);
    }
    const auto changes = [&](const Binding& binding) {
      return absl::c_any_of(binding.parts, [&](auto& part) {
        return part.curve && part.curve->shape() != Shape::kConstant && !weights.contains(part.curve);
      });
    };
    for (const auto& target : take_.targets) {
      const auto& [object, property] = target;
      if (carried_.contains(target) || (object->Is("Model") && absl::c_linear_search(kPartNames, property))) continue;
      if (absl::c_none_of(take_.bindings.at(target), changes)) continue;
      objects_.Warn(absl::StrCat("the animation of ", Quoted(property), " on ", Quoted(object->record->name),
                                 " objects is left out."));
    }
  }

  Objects& objects_;
  const Hierarchy& hierarchy_;
  const Take& take_;
  Clip& clip_;
  UniqueNames names_;
  absl::flat_hash_set<std::pair<const Object*, absl::string_view>> carried_;
};

}  // namespace

absl::Status AddCurvesAndAttributes(Objects& objects, const Hierarchy& hierarchy, const Take& take, Clip& clip) {
  return CurveAdder(objects, hierarchy, take, clip).Add();
}

}  // namespace keyreel::fbx_in
