#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/formats/json/message_json.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string TextOf(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

absl::Status NotA(const Json& json, absl::string_view wanted) {
  return Invalid(Quoted(TextOf(json)), " is not ", wanted, ".");
}

// Without case, underscores or hyphens.
std::string Bare(absl::string_view word) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(absl::StripAsciiWhitespace(word), {{"_", ""}, {"-", ""}}));
}

absl::StatusOr<double> ToNumber(const Json& json, double limit) {
  double number = json.is_number() ? json.get<double>() : NAN;
  if (json.is_string() && !absl::SimpleAtod(json.get<std::string>(), &number)) number = NAN;
  if (std::abs(number) <= limit) return number;
  return NotA(json, std::isfinite(number) ? "within the range of this number" : "a number. Give one such as 1.5");
}

template <typename Whole>
absl::StatusOr<Whole> ToWhole(const Json& json) {
  using Limits = std::numeric_limits<Whole>;
  const absl::StatusOr<double> number = ToNumber(json, Limits::max());
  if (number.ok() && *number == std::floor(*number) && *number >= Limits::min()) return static_cast<Whole>(*number);
  return NotA(json, absl::StrCat("a whole number from ", Limits::min(), " to ", Limits::max()));
}

absl::StatusOr<bool> ToFlag(const Json& json) {
  const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(TextOf(json)));
  if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "off" || word == "no" || word == "0") return false;
  return NotA(json, "true or false");
}

absl::StatusOr<int> ToChoice(const Json& json, const google::protobuf::EnumDescriptor& type) {
  const std::string given = Bare(TextOf(json));
  std::vector<std::string> words;
  for (int index = 0; index < type.value_count(); ++index) {
    const int number = type.value(index)->number();
    if (given == Bare(EnumWord(type, number)) || given == Bare(type.value(index)->name())) return number;
    if (number != 0) words.push_back(EnumWord(type, number));
  }
  return NotA(json, "one of " + absl::StrJoin(words, ", "));
}

// A vector or a rotation, as a list or as "x,y,z".
absl::Status ReadNumbers(Json json, Message& message) {
  const Descriptor& type = *message.GetDescriptor();
  if (json.is_string()) json = std::vector<std::string>(absl::StrSplit(json.get<std::string>(), ','));
  if (!json.is_array() || json.size() != static_cast<size_t>(type.field_count())) {
    return NotA(json, absl::StrCat(type.field_count(), " numbers: ", absl::StrJoin(FieldNames(type), ",")));
  }
  for (int index = 0; index < type.field_count(); ++index) {
    KEYREEL_RETURN_IF_ERROR(ReadField(json[index], *type.field(index), message));
  }
  return absl::OkStatus();
}

absl::Status ReadMessage(const Json& json, Message& message) {
  if (json.is_object()) return ReadFields(json, message);
  if (auto* reference = dynamic_cast<v1::Reference*>(&message)) {
    if (!json.is_string()) return NotA(json, "an ID or a name");
    reference->set_id(TextOf(json));
    return absl::OkStatus();
  }
  if (auto* input = dynamic_cast<v1::Input*>(&message)) {
    const absl::StatusOr<double> number = ToNumber(json, std::numeric_limits<double>::max());
    if (number.ok()) input->set_constant(*number);
    if (!number.ok()) input->set_parameter(TextOf(json));
    return number.ok() || json.is_string() ? absl::OkStatus() : NotA(json, "a number or a parameter's name");
  }
  const Descriptor* type = message.GetDescriptor();
  if (type == v1::Vector3::descriptor() || type == v1::Quaternion::descriptor()) return ReadNumbers(json, message);
  return NotA(json, "an object with any of " + absl::StrJoin(FieldNames(*type), ", "));
}

// Sets the field, or adds to it if it is a list.
absl::Status ReadValue(const Json& json, const FieldDescriptor& field, Message& message) {
  const google::protobuf::Reflection& to = *message.GetReflection();
  const auto store = [&](auto value, auto set, auto add) {
    if (!value.ok()) return value.status();
    (to.*(field.is_repeated() ? add : set))(&message, &field, *std::move(value));
    return absl::OkStatus();
  };
  using Reflection = google::protobuf::Reflection;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return ReadMessage(
          json, *(field.is_repeated() ? to.AddMessage(&message, &field) : to.MutableMessage(&message, &field)));
    case FieldDescriptor::CPPTYPE_BOOL:
      return store(ToFlag(json), &Reflection::SetBool, &Reflection::AddBool);
    case FieldDescriptor::CPPTYPE_ENUM:
      return store(ToChoice(json, *field.enum_type()), &Reflection::SetEnumValue, &Reflection::AddEnumValue);
    case FieldDescriptor::CPPTYPE_INT32:
      return store(ToWhole<int32_t>(json), &Reflection::SetInt32, &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_UINT32:
      return store(ToWhole<uint32_t>(json), &Reflection::SetUInt32, &Reflection::AddUInt32);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(ToNumber(json, std::numeric_limits<double>::max()), &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_FLOAT: {
      KEYREEL_ASSIGN_OR_RETURN(const double number, ToNumber(json, std::numeric_limits<float>::max()));
      return store(absl::StatusOr<float>(static_cast<float>(number)), &Reflection::SetFloat, &Reflection::AddFloat);
    }
    case FieldDescriptor::CPPTYPE_STRING:
      if (json.is_structured() || json.is_null() || !IsUtf8(TextOf(json))) return NotA(json, "UTF-8 text");
      return store(absl::StatusOr<std::string>(TextOf(json)), &Reflection::SetString, &Reflection::AddString);
    default:
      return Invalid("it cannot be set from text.");
  }
}

absl::Status ReadList(const Json& json, const FieldDescriptor& field, Message& message) {
  const bool pairs = PairValue(field.message_type()) != nullptr;
  if (!json.is_array() && !(pairs && json.is_object())) {
    return NotA(json, pairs ? "an object of names and values" : "a list");
  }
  for (const auto& entry : json.items()) {
    const Json pair = json.is_object() ? Json{{"name", entry.key()}, {"value", entry.value()}} : Json();
    KEYREEL_RETURN_IF_ERROR(
        About(Printable(entry.key()), ReadValue(json.is_object() ? pair : entry.value(), field, message)));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> FieldNames(const Descriptor& type) {
  std::vector<std::string> names;
  names.reserve(type.field_count());
  for (int index = 0; index < type.field_count(); ++index) names.push_back(type.field(index)->name());
  return names;
}

const FieldDescriptor* FieldNamed(const Descriptor& type, absl::string_view name) {
  if (const FieldDescriptor* exact = type.FindFieldByName(std::string(name))) return exact;
  const std::string bare = Bare(name);
  for (int index = 0; index < type.field_count(); ++index) {
    if (Bare(type.field(index)->name()) == bare) return type.field(index);
  }
  return nullptr;
}

absl::Status NoSuchField(absl::string_view name, absl::Span<const std::string> known) {
  return Invalid("there is no setting named ", Quoted(name), ". The nearest is ", Nearest(name, known), ".");
}

absl::Status ReadField(const Json& json, const FieldDescriptor& field, Message& message) {
  message.GetReflection()->ClearField(&message, &field);
  if (json.is_null()) return absl::OkStatus();
  return About(field.name(), field.is_repeated() ? ReadList(json, field, message) : ReadValue(json, field, message));
}

absl::Status ReadFields(const Json& json, Message& message) {
  if (!json.is_object()) return NotA(json, "an object");
  for (const auto& entry : json.items()) {
    const FieldDescriptor* field = FieldNamed(*message.GetDescriptor(), entry.key());
    if (field == nullptr) return NoSuchField(entry.key(), FieldNames(*message.GetDescriptor()));
    if (const auto* choice = field->real_containing_oneof(); choice != nullptr && !entry.value().is_null()) {
      if (const FieldDescriptor* other = message.GetReflection()->GetOneofFieldDescriptor(message, choice)) {
        return Invalid("it has both ", other->name(), " and ", field->name(), ". Give one of them.");
      }
    }
    KEYREEL_RETURN_IF_ERROR(ReadField(entry.value(), *field, message));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
