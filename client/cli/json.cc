#include "client/cli/json.h"

#include <type_traits>

#include "core/model/field_values.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;

std::string TimeText(bool present, const google::protobuf::Timestamp& time) {
  return present ? absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", FromMessage(time), absl::UTCTimeZone()) : "";
}

Json ValueToJson(const google::protobuf::Message& message, const FieldDescriptor& field, int index) {
  return VisitValue(message, field, index, [&]<typename T>(const T& value) -> Json {
    if constexpr (std::is_integral_v<T>) {
      if (field.enum_type() != nullptr) return EnumWord(*field.enum_type(), static_cast<int>(value));
      return field.type() == FieldDescriptor::TYPE_BOOL ? Json(value != 0) : Json(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return value;
    } else if constexpr (std::is_same_v<T, absl::string_view>) {
      return std::string(value);
    } else {
      return SettingsToJson(value);
    }
  });
}

Json FieldToJson(const google::protobuf::Message& message, const FieldDescriptor& field) {
  if (!field.is_repeated()) return ValueToJson(message, field, 0);
  Json values = Json::array();
  for (int index = 0; index < ValueCount(message, field); ++index) values.push_back(ValueToJson(message, field, index));
  return values;
}

}  // namespace

void PrintJson(Console& console, const Json& json) {
  std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  // JSON escapes only some of what a terminal obeys.
  if (Printable(text) != text) text = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  console.PrintRaw(text + "\n");
}

Json ToJson(const v1::VersionInfo& info) {
  const v1::Provenance& provenance = info.provenance();
  return {{"id", info.id()},
          {"name", info.name()},
          {"digest", info.digest()},
          {"type", EnumWord(info.type())},
          {"version", info.version()},
          {"duration", info.duration()},
          {"skeleton", info.skeleton()},
          {"mesh", info.mesh()},
          {"author", provenance.author()},
          {"message", provenance.message()},
          {"time", TimeText(info.has_create_time(), info.create_time())},
          {"expires", TimeText(info.has_expire_time(), info.expire_time())},
          {"source_path", provenance.source_path()},
          {"source_digest", provenance.source_digest()},
          {"source_kept", provenance.source_kept()},
          {"import_options", ChosenToJson(provenance.import_options())},
          {"store", info.store()}};
}

Json ToJson(const v1::Receipt& receipt) {
  Json json = ToJson(receipt.info());
  json["outcome"] = EnumWord(receipt.outcome());
  json["skeleton_name"] = receipt.skeleton_name();
  json["new_skeleton"] = receipt.new_skeleton();
  json["inherited"] = std::vector<std::string>(receipt.inherited().begin(), receipt.inherited().end());
  return json;
}

Json SettingsToJson(const google::protobuf::Message& settings) {
  Json json = Json::object();
  for (int number = 0; number < settings.GetDescriptor()->field_count(); ++number) {
    const FieldDescriptor& field = *settings.GetDescriptor()->field(number);
    json[field.name()] = FieldToJson(settings, field);
  }
  return json;
}

Json ChosenToJson(const google::protobuf::Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  Json json = Json::object();
  for (const FieldDescriptor* field : fields) json[field->name()] = FieldToJson(message, *field);
  return json;
}

}  // namespace keyreel
