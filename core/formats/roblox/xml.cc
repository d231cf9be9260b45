#include "core/formats/roblox/xml.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <pugixml.hpp>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/formats/document.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

constexpr std::array kAxisTags = {"X", "Y", "Z"};
constexpr std::array kRowTags = {"R00", "R01", "R02", "R10", "R11", "R12", "R20", "R21", "R22"};

// Text and CDATA may alternate.
std::string TextOf(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node piece : element.children()) text += piece.value();
  return text;
}

std::optional<Value> FromBase64(std::string text) {
  std::erase_if(text, [](char c) { return absl::ascii_isspace(c); });
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes)) return std::nullopt;
  return bytes;
}

template <typename T>
std::optional<Value> Parsed(absl::string_view text, bool (*parse)(absl::string_view, T*)) {
  T value{};
  if (!parse(absl::StripAsciiWhitespace(text), &value)) return std::nullopt;
  return value;
}

template <size_t kCount>
bool ReadFloats(pugi::xml_node element, const std::array<const char*, kCount>& tags, float* numbers) {
  return absl::c_all_of(tags, [&](const char* tag) { return absl::SimpleAtof(element.child_value(tag), numbers++); });
}

std::optional<Value> ReadPlainValue(pugi::xml_node element) {
  const absl::string_view type = element.name();
  if (type == "CoordinateFrame" || type == "Vector3") {
    std::array<float, 3> position{};
    if (!ReadFloats(element, kAxisTags, position.data())) return std::nullopt;
    CFrame frame{.position = {position[0], position[1], position[2]}};
    if (type == "Vector3") return frame.position;
    if (!ReadFloats(element, kRowTags, frame.rows.data())) return std::nullopt;
    return frame;
  }
  std::string text = TextOf(element);
  if (type == "string" || type == "ProtectedString") return text;
  if (type == "BinaryString") return FromBase64(std::move(text));
  if (type == "bool") return Parsed(text, absl::SimpleAtob);
  if (type == "int") return Parsed(text, absl::SimpleAtoi<int32_t>);
  if (type == "int64") return Parsed(text, absl::SimpleAtoi<int64_t>);
  if (type == "float") return Parsed(text, absl::SimpleAtof);
  if (type == "double") return Parsed(text, absl::SimpleAtod);
  if (type != "token") return Unread();
  Token token;
  if (!absl::SimpleAtoi(text, &token.number)) return std::nullopt;
  return token;
}

class XmlReader {
 public:
  explicit XmlReader(std::string text) : text_(std::move(text)) {}

  absl::StatusOr<std::vector<Instance>> Read() {
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer(text_.data(), text_.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
    const pugi::xml_node root = document.child("roblox");
    if (!root) {
      return Invalid("it is not a Roblox file: it starts with neither \"<roblox!\" nor a <roblox> element. Save it ",
                     "from Studio again.");
    }
    if (!result) {
      return At(result.offset, Invalid("the XML is damaged or cut short (", absl::AsciiStrToLower(result.description()),
                                       "). Copy or save the file again."));
    }
    for (const pugi::xml_node shared : root.child("SharedStrings").children("SharedString")) {
      shared_strings_.emplace(shared.attribute("md5").value(), FromBase64(TextOf(shared)));
    }
    std::vector<Instance> instances;
    KEYREEL_RETURN_IF_ERROR(ReadItems(root, false, 1, instances));
    return instances;
  }

 private:
  absl::Status At(ptrdiff_t offset, absl::Status status) const {
    if (status.ok()) return status;
    const absl::string_view before = absl::string_view(text_).substr(0, std::max<ptrdiff_t>(offset, 0));
    return AtLine(1 + absl::c_count(before, absl::StrContains(text_, '\n') ? '\n' : '\r'), std::move(status));
  }

  int32_t IdOf(absl::string_view referent) {
    referent = absl::StripAsciiWhitespace(referent);
    if (referent.empty() || referent == "null" || referent == "nil") return Ref::kNone;
    return ids_.try_emplace(referent, static_cast<int32_t>(ids_.size())).first->second;
  }

  absl::Status ReadItems(pugi::xml_node parent, bool within_clip, int depth, std::vector<Instance>& instances) {
    for (const pugi::xml_node item : parent.children("Item")) {
      if (depth > kMaxDepth) return At(item.offset_debug(), TooDeep());
      Instance& instance = instances.emplace_back();
      instance.class_name = item.attribute("class").value();
      const bool inside = within_clip || IsClip(instance.class_name);
      KEYREEL_RETURN_IF_ERROR(ReadItem(item, inside, instance));
      KEYREEL_RETURN_IF_ERROR(ReadItems(item, inside, depth + 1, instance.children));
    }
    return absl::OkStatus();
  }

  absl::Status ReadItem(pugi::xml_node item, bool within_clip, Instance& instance) {
    KEYREEL_RETURN_IF_ERROR(At(item.offset_debug(), CheckCount(++instances_, kMaxInstances, "instances")));
    if (!IsIdentifier(instance.class_name)) {
      return At(item.offset_debug(), Invalid("an Item's class is ", Quoted(instance.class_name),
                                             ", which is no class's name. Correct it, or save the file again."));
    }
    instance.id = IdOf(item.attribute("referent").value());
    for (const pugi::xml_node element : item.child("Properties").children()) {
      const absl::string_view name = element.attribute("name").value();
      if (!IsWanted(name, within_clip)) continue;
      KEYREEL_RETURN_IF_ERROR(At(element.offset_debug(), CheckCount(++values_, kMaxValues, "property values")));
      std::optional<Value> value = ReadValue(element);
      // Shared strings let a small file stand for a large one.
      KEYREEL_RETURN_IF_ERROR(At(element.offset_debug(), CheckSize(shared_bytes_, kMostSharedBytes, "shared text")));
      if (!value) {
        return At(element.offset_debug(), Invalid(instance.class_name, ".", name, " is not a valid ", element.name(),
                                                  ". Correct it, or save the file again."));
      }
      Property property{std::string(name), *std::move(value)};
      if (!SaysNothing(property)) instance.properties.push_back(std::move(property));
    }
    return absl::OkStatus();
  }

  std::optional<Value> ReadValue(pugi::xml_node element) {
    const absl::string_view type = element.name();
    if (type == "Ref") return Ref{IdOf(element.child_value())};
    if (type != "SharedString") return ReadPlainValue(element);
    const auto found = shared_strings_.find(absl::StripAsciiWhitespace(element.child_value()));
    if (found == shared_strings_.end() || !found->second) return std::nullopt;
    shared_bytes_ += std::get<std::string>(*found->second).size();
    return found->second;
  }

  static constexpr uint64_t kMostSharedBytes = uint64_t{64} << 20;

  std::string text_;
  absl::flat_hash_map<std::string, std::optional<Value>> shared_strings_;
  absl::flat_hash_map<std::string, int32_t> ids_;
  uint64_t instances_ = 0;
  uint64_t values_ = 0;
  uint64_t shared_bytes_ = 0;
};

std::string Decimal(double number, int digits) {
  if (std::isnan(number)) return "NAN";
  if (std::isinf(number)) return number > 0 ? "INF" : "-INF";
  return absl::StrFormat("%.*g", digits, number);
}

template <size_t kCount>
std::string Floats(const std::array<const char*, kCount>& tags, const std::array<float, kCount>& numbers) {
  std::string text;
  for (size_t at = 0; at < kCount; ++at) {
    absl::StrAppend(&text, "<", tags[at], ">", Decimal(numbers[at], 9), "</", tags[at], ">");
  }
  return text;
}

bool IsText(const Instance& owner, absl::string_view property, const std::string& bytes) {
  if (property == "AttributesSerialize" || property == "Tags" || property == "GuidBinaryString" ||
      property == "ValuesAndTimes" || (owner.class_name == "AnimationRigData" && property != "Name")) {
    return false;
  }
  const auto barred = [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; };
  return IsUtf8(bytes) && absl::c_none_of(bytes, barred) && !absl::StrContains(bytes, "\xEF\xBF\xBE") &&
         !absl::StrContains(bytes, "\xEF\xBF\xBF");
}

// The element's name and its content.
std::pair<absl::string_view, std::string> Element(const Instance& owner, const Property& property) {
  const Value* value = &property.value;
  if (const auto* bytes = std::get_if<std::string>(value)) {
    if (!IsText(owner, property.name, *bytes)) return {"BinaryString", absl::Base64Escape(*bytes)};
    return {"string", absl::StrReplaceAll(*bytes, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\r", "&#13;"}})};
  }
  if (const auto* flag = std::get_if<bool>(value)) return {"bool", *flag ? "true" : "false"};
  if (const auto* number = std::get_if<int32_t>(value)) return {"int", absl::StrCat(*number)};
  if (const auto* number = std::get_if<int64_t>(value)) return {"int64", absl::StrCat(*number)};
  if (const auto* number = std::get_if<float>(value)) return {"float", Decimal(*number, 9)};
  if (const auto* number = std::get_if<double>(value)) return {"double", Decimal(*number, 17)};
  if (const auto* token = std::get_if<Token>(value)) return {"token", absl::StrCat(token->number)};
  if (const auto* vector = std::get_if<glm::vec3>(value)) {
    return {"Vector3", Floats(kAxisTags, {vector->x, vector->y, vector->z})};
  }
  const auto& [position, rows] = std::get<CFrame>(*value);
  return {"CoordinateFrame", Floats(kAxisTags, {position.x, position.y, position.z}) + Floats(kRowTags, rows)};
}

std::string Opening(const Instance& instance, const std::string& indent, size_t id) {
  std::string text = absl::StrFormat("%s<Item class=\"%s\" referent=\"RBX%032X\">\n%s\t<Properties>\n", indent,
                                     instance.class_name, id, indent);
  for (const Property& property : instance.properties) {
    const auto [type, content] = Element(instance, property);
    absl::StrAppend(&text, indent, "\t\t<", type, " name=\"", property.name, "\">", content, "</", type, ">\n");
  }
  return absl::StrCat(text, indent, "\t</Properties>\n");
}

absl::Status WriteItems(const std::vector<Instance>& instances, size_t depth, size_t& next_id, ByteSink& sink) {
  constexpr size_t kMostIndent = 24;
  const std::string indent(std::min(depth, kMostIndent), '\t');
  for (const Instance& instance : instances) {
    KEYREEL_RETURN_IF_ERROR(sink.Write(Opening(instance, indent, next_id++)));
    KEYREEL_RETURN_IF_ERROR(WriteItems(instance.children, depth + 1, next_id, sink));
    KEYREEL_RETURN_IF_ERROR(sink.Write(indent + "</Item>\n"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Instance>> ReadXml(const ByteSource& bytes) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(bytes.size(), kMaxFileBytes, "the file"));
  KEYREEL_ASSIGN_OR_RETURN(std::string text, bytes.Read(0, bytes.size()));
  return XmlReader(std::move(text)).Read();
}

// Written as it goes, as a document in memory would take many times the size of the clip.
absl::Status WriteXml(const std::vector<Instance>& instances, ByteSink& sink) {
  KEYREEL_RETURN_IF_ERROR(sink.Write("<roblox version=\"4\">\n"));
  size_t next_id = 0;
  KEYREEL_RETURN_IF_ERROR(WriteItems(instances, 1, next_id, sink));
  return sink.Write("</roblox>\n");
}

}  // namespace keyreel::roblox
