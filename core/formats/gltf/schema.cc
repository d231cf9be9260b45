#include "core/formats/gltf/schema.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::gltf {
namespace {

constexpr size_t kMaxObjects = 4 * kMaxJoints;
constexpr size_t kMaxInt = std::numeric_limits<int>::max();
constexpr size_t kMaxSize = size_t{1} << 48;

enum class Kind { kIndex, kWhole, kNumbers, kText };

// tinygltf reads a value of the wrong type as absent, and checks few indices. These rules catch both.
struct Rule {
  // In a path, * is each element of an array, + is each member of an object, and ! marks a required member.
  const char* path;
  Kind kind;
  // What a kIndex is into.
  const char* list = nullptr;
  // The end of a kWhole's range, or the length of kNumbers if it is fixed.
  size_t size = 0;
};

constexpr Rule kRules[] = {
    {"scene", Kind::kIndex, "scenes"},
    {"scenes/*/nodes/*", Kind::kIndex, "nodes"},
    {"nodes/*/children/*", Kind::kIndex, "nodes"},
    {"nodes/*/mesh", Kind::kIndex, "meshes"},
    {"nodes/*/skin", Kind::kIndex, "skins"},
    {"nodes/*/matrix", Kind::kNumbers, nullptr, 16},
    {"nodes/*/translation", Kind::kNumbers, nullptr, 3},
    {"nodes/*/rotation", Kind::kNumbers, nullptr, 4},
    {"nodes/*/scale", Kind::kNumbers, nullptr, 3},
    {"nodes/*/weights", Kind::kNumbers},
    {"skins/*/!joints/*", Kind::kIndex, "nodes"},
    {"skins/*/inverseBindMatrices", Kind::kIndex, "accessors"},
    {"meshes/*/weights", Kind::kNumbers},
    {"meshes/*/primitives/*/!attributes/+", Kind::kIndex, "accessors"},
    {"meshes/*/primitives/*/targets/*/+", Kind::kIndex, "accessors"},
    {"meshes/*/primitives/*/indices", Kind::kIndex, "accessors"},
    {"meshes/*/primitives/*/material", Kind::kIndex, "materials"},
    {"meshes/*/primitives/*/mode", Kind::kWhole, nullptr, TINYGLTF_MODE_TRIANGLE_FAN + 1},
    {"animations/*/channels/*/!sampler", Kind::kWhole, nullptr, kMaxInt},
    {"animations/*/channels/*/!target/node", Kind::kIndex, "nodes"},
    {"animations/*/channels/*/!target/!path", Kind::kText},
    {"animations/*/samplers/*/!input", Kind::kIndex, "accessors"},
    {"animations/*/samplers/*/!output", Kind::kIndex, "accessors"},
    {"animations/*/samplers/*/interpolation", Kind::kText},
    {"accessors/*/bufferView", Kind::kIndex, "bufferViews"},
    {"accessors/*/byteOffset", Kind::kWhole, nullptr, kMaxSize},
    {"accessors/*/!count", Kind::kWhole, nullptr, kMaxSize},
    {"accessors/*/!componentType", Kind::kWhole, nullptr, kMaxInt},
    {"accessors/*/!type", Kind::kText},
    {"accessors/*/sparse/!count", Kind::kWhole, nullptr, kMaxInt},
    {"accessors/*/sparse/!indices/!bufferView", Kind::kIndex, "bufferViews"},
    {"accessors/*/sparse/!indices/byteOffset", Kind::kWhole, nullptr, kMaxInt},
    {"accessors/*/sparse/!indices/!componentType", Kind::kWhole, nullptr, kMaxInt},
    {"accessors/*/sparse/!values/!bufferView", Kind::kIndex, "bufferViews"},
    {"accessors/*/sparse/!values/byteOffset", Kind::kWhole, nullptr, kMaxInt},
    {"bufferViews/*/!buffer", Kind::kIndex, "buffers"},
    {"bufferViews/*/byteOffset", Kind::kWhole, nullptr, kMaxSize},
    {"bufferViews/*/!byteLength", Kind::kWhole, nullptr, kMaxSize},
    {"bufferViews/*/byteStride", Kind::kWhole, nullptr, 253},
    {"buffers/*/!byteLength", Kind::kWhole, nullptr, kMaxSize},
    {"buffers/*/uri", Kind::kText},
    {"images/*/bufferView", Kind::kIndex, "bufferViews"},
    {"images/*/uri", Kind::kText},
};

bool IsFloat(const Json& value) { return std::abs(NumberOf(value, HUGE_VAL)) <= std::numeric_limits<float>::max(); }

// An error's message continues the path of the value that it is about.
absl::Status CheckValue(const Json& value, const Rule& rule, const Json& root) {
  if (rule.kind == Kind::kText) return value.is_string() ? absl::OkStatus() : Invalid(" is not text");
  if (rule.kind == Kind::kNumbers) {
    const Json::array_t& numbers = Elements(value);
    if (!std::all_of(numbers.begin(), numbers.end(), IsFloat)) return Invalid(" holds NaN, or some other non-number");
    if (!value.is_array()) return Invalid(" is not a list");
    if (rule.size == 0 || numbers.size() == rule.size) return absl::OkStatus();
    return Invalid(" has ", numbers.size(), " numbers, and needs ", rule.size);
  }
  const size_t end = rule.kind == Kind::kIndex ? Elements(Member(root, rule.list)).size() : rule.size;
  if (IndexOf(value, end)) return absl::OkStatus();
  if (!value.is_number()) return Invalid(" is not a number");
  if (rule.kind == Kind::kIndex) return Invalid(" is ", value.dump(), ", but there are ", end, " ", rule.list);
  return Invalid(" is ", value.dump(), ", which is out of range");
}

absl::Status Check(const Json& value, absl::Span<const absl::string_view> path, const Rule& rule, const Json& root) {
  if (path.empty()) return CheckValue(value, rule, root);
  absl::string_view step = path.front();
  path.remove_prefix(1);
  if (step == "*" ? !value.is_array() : !value.is_object()) {
    return Invalid(step == "*" ? " is not a list" : " is not an object");
  }
  if (step == "*" || step == "+") {
    for (const auto& item : value.items()) {
      const absl::Status status = Check(item.value(), path, rule, root);
      if (!status.ok()) return Invalid("[", Printable(item.key()), "]", status.message());
    }
    return absl::OkStatus();
  }
  const bool required = absl::ConsumePrefix(&step, "!");
  const Json& member = Member(value, std::string(step).c_str());
  if (member.is_null()) return required ? Invalid(" has no ", step) : absl::OkStatus();
  const absl::Status status = Check(member, path, rule, root);
  return status.ok() ? status : Invalid(".", step, status.message());
}

absl::Status CheckVersion(const Json& json) {
  const Json& version = Member(Member(json, "asset"), "version");
  if (version.is_null()) return Invalid("it is JSON, but not glTF: it has no asset.version. Check its extension.");
  const std::string text = version.is_string() ? TextOf(version) : version.dump();
  if (text == "2" || absl::StartsWith(text, "2.")) return absl::OkStatus();
  return Invalid("it is glTF version ", Quoted(text), ", and Keyreel reads version 2. Export it as glTF 2.0.");
}

// A copy for tinygltf, which takes 1.0 for no integer, and spends a hundred bytes on each value in extras.
Json Bare(const Json& value) {
  if (value.is_number_float()) {
    const std::optional<size_t> whole = IndexOf(value, kMaxSize);
    return whole && !std::signbit(NumberOf(value, 0)) ? Json(*whole) : value;
  }
  if (!value.is_structured()) return value;
  Json copy(value.type());
  for (const Json& element : Elements(value)) copy.push_back(Bare(element));
  if (value.is_array()) return copy;
  for (const auto& [name, member] : value.get_ref<const Json::object_t&>()) {
    if (name != "extras" && name != "extensions" && !member.is_null()) copy[name] = Bare(member);
  }
  return copy;
}

std::string StructureText(const Json& json, bool geometry) {
  Json structure;
  structure["asset"]["version"] = "2.0";
  for (const char* name : {"scene", "scenes", "nodes", "skins", "meshes", "animations", "accessors", "bufferViews"}) {
    structure[name] = Bare(Member(json, name));
  }
  // tinygltf would leave out a channel with no node, and refuse the indices of a compressed primitive.
  for (Json& animation : structure["animations"]) {
    for (Json& channel : animation["channels"]) channel["target"].emplace("node", -1);
  }
  for (Json& mesh : structure["meshes"]) {
    for (Json& primitive : mesh["primitives"]) {
      if (!geometry) primitive.erase("indices");
    }
  }
  return structure.dump();
}

}  // namespace

absl::StatusOr<tinygltf::Model> ParseStructure(const Json& json, bool geometry) {
  KEYREEL_RETURN_IF_ERROR(CheckVersion(json));
  for (const char* list : {"nodes", "scenes", "skins", "meshes", "animations", "materials", "images", "buffers"}) {
    KEYREEL_RETURN_IF_ERROR(CheckCount(Elements(Member(json, list)).size(), kMaxObjects, list));
  }
  for (const Rule& rule : kRules) {
    const std::vector<absl::string_view> path = absl::StrSplit(rule.path, '/');
    const absl::Status status = Check(json, path, rule, json);
    if (!status.ok()) return Invalid(status.message().substr(1), ". The file is damaged: export it again.");
  }
  const std::string text = StructureText(json, geometry);
  KEYREEL_RETURN_IF_ERROR(CheckSize(text.size(), kMaxInt, "its JSON"));
  tinygltf::Model model;
  std::string errors;
  std::string notes;
  if (tinygltf::TinyGLTF().LoadASCIIFromString(&model, &errors, &notes, text.data(), static_cast<unsigned>(text.size()),
                                               "")) {
    return model;
  }
  const absl::string_view lines = absl::StripAsciiWhitespace(errors);
  return Invalid("it is not valid glTF: ", Quoted(lines.substr(lines.rfind('\n') + 1)), ". Export it again.");
}

}  // namespace keyreel::gltf
