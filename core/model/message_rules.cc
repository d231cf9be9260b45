#include "core/model/message_rules.h"

#include <cmath>
#include <type_traits>
#include <vector>

#include <google/protobuf/unknown_field_set.h>

#include "core/model/field_values.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

template <typename... Pieces>
absl::Status FromNewerRelease(const Pieces&... pieces) {
  return absl::UnimplementedError(absl::StrCat(pieces..., ", which this release does not know. Upgrade Keyreel."));
}

template <typename T>
absl::Status ValidateValue(const FieldDescriptor& field, const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(value)) return Invalid(field.full_name(), " holds ", value, ". Every number must be finite.");
  } else if constexpr (std::is_integral_v<T>) {
    if (field.enum_type() != nullptr && field.enum_type()->FindValueByNumber(static_cast<int>(value)) == nullptr) {
      return FromNewerRelease(field.full_name(), " has the value ", value);
    }
  } else if constexpr (std::is_same_v<T, absl::string_view>) {
    if (field.type() == FieldDescriptor::TYPE_STRING && !IsUtf8(value)) {
      return Invalid(field.full_name(), " holds ", Quoted(value), ". Text must be UTF-8.");
    }
  } else {
    return ValidateMessage(value);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateMessage(const Message& message) {
  const auto& unknown = message.GetReflection()->GetUnknownFields(message);
  if (!unknown.empty()) return FromNewerRelease(message.GetTypeName(), " has field ", unknown.field(0).number());
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const auto validate = [field](const auto& value) { return ValidateValue(*field, value); };
    for (int index = 0, count = ValueCount(message, *field); index < count; ++index) {
      KEYREEL_RETURN_IF_ERROR(VisitValue(message, *field, index, validate));
    }
  }
  return absl::OkStatus();
}

}  // namespace keyreel
