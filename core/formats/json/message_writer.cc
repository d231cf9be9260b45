#include <string>
#include <type_traits>
#include <vector>

#include "core/formats/json/message_json.h"
#include "core/model/field_values.h"
#include "core/model/id.h"
#include "core/model/words.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

Json ReferenceToJson(const v1::Reference& reference, const Dependencies& names) {
  if (reference.id().empty()) return {{"digest", reference.digest()}};
  const auto found = names.find(reference.digest());
  const absl::StatusOr<AssetId> id = ParseId(reference.id());
  // Another asset may have the same content.
  if (found == names.end() || found->second->id != reference.id() || found->second->name.empty() || !id.ok()) {
    return reference.id();
  }
  return absl::StrCat(found->second->name, "@", id->version);
}

Json MessageToJson(const Message& message, const Dependencies& names) {
  if (const auto* it = dynamic_cast<const v1::Reference*>(&message)) return ReferenceToJson(*it, names);
  if (const auto* it = dynamic_cast<const v1::Vector3*>(&message)) return {it->x(), it->y(), it->z()};
  if (const auto* it = dynamic_cast<const v1::Quaternion*>(&message)) return {it->x(), it->y(), it->z(), it->w()};
  if (const auto* it = dynamic_cast<const v1::Input*>(&message)) {
    return it->parameter().empty() ? Json(it->constant()) : Json(it->parameter());
  }
  return SettingsToJson(message, names);
}

Json ValueToJson(const Message& message, const FieldDescriptor& field, int index, const Dependencies& names) {
  return VisitValue(message, field, index, [&]<typename T>(const T& value) -> Json {
    if constexpr (std::is_integral_v<T>) {
      if (field.enum_type() != nullptr) return EnumWord(*field.enum_type(), static_cast<int>(value));
      return field.type() == FieldDescriptor::TYPE_BOOL ? Json(value != 0) : Json(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return value;
    } else if constexpr (std::is_same_v<T, absl::string_view>) {
      return std::string(value);
    } else {
      return MessageToJson(value, names);
    }
  });
}

Json FieldToJson(const Message& message, const FieldDescriptor& field, const Dependencies& names) {
  if (!field.is_repeated()) return ValueToJson(message, field, 0, names);
  const FieldDescriptor* value = PairValue(field.message_type());
  Json values = value != nullptr ? Json::object() : Json::array();
  for (int index = 0; index < ValueCount(message, field); ++index) {
    if (value == nullptr) {
      values.push_back(ValueToJson(message, field, index, names));
      continue;
    }
    const Message& pair = message.GetReflection()->GetRepeatedMessage(message, &field, index);
    // The names are unique, so each need not be looked for among the others.
    values.get_ref<Json::object_t&>().emplace_back(
        pair.GetReflection()->GetString(pair, pair.GetDescriptor()->field(0)), ValueToJson(pair, *value, 0, names));
  }
  return values;
}

}  // namespace

const FieldDescriptor* PairValue(const google::protobuf::Descriptor* type) {
  const bool pair = type != nullptr && type->field_count() == 2 && type->field(0)->name() == "name";
  return pair ? type->FindFieldByName("value") : nullptr;
}

Json SettingsToJson(const Message& message, const Dependencies& names) {
  Json json = Json::object();
  for (int number = 0; number < message.GetDescriptor()->field_count(); ++number) {
    const FieldDescriptor& field = *message.GetDescriptor()->field(number);
    const bool unset = field.has_presence() && !message.GetReflection()->HasField(message, &field);
    if (unset && field.real_containing_oneof() != nullptr) continue;
    json[field.name()] = unset && !field.has_default_value() ? Json() : FieldToJson(message, field, names);
  }
  return json;
}

Json ChosenToJson(const Message& message, const Dependencies& names) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  Json json = Json::object();
  for (const FieldDescriptor* field : fields) json[field->name()] = FieldToJson(message, *field, names);
  return json;
}

}  // namespace keyreel
