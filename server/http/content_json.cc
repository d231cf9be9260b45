#include "server/http/content_json.h"

#include <array>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "core/platform/status.h"
#include "keyreel/v1/clip.pb.h"
#include "keyreel/v1/mesh.pb.h"
#include "server/http/replies.h"

namespace keyreel::http {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

template <typename Number>
void AppendNumber(Number number, std::string& json) {
  std::array<char, 32> text{};
  json.append(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
}

void AppendMessage(const Message& message, std::string& json);

// `index` is -1 for a field that is not repeated. Keys and geometry have no other types, and only finite numbers.
void AppendValue(const Message& message, const FieldDescriptor* field, int index, std::string& json) {
  const google::protobuf::Reflection& it = *message.GetReflection();
  const bool one = index < 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_FLOAT:
      return AppendNumber(one ? it.GetFloat(message, field) : it.GetRepeatedFloat(message, field, index), json);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return AppendNumber(one ? it.GetDouble(message, field) : it.GetRepeatedDouble(message, field, index), json);
    case FieldDescriptor::CPPTYPE_UINT32:
      return AppendNumber(one ? it.GetUInt32(message, field) : it.GetRepeatedUInt32(message, field, index), json);
    case FieldDescriptor::CPPTYPE_ENUM:
      return absl::StrAppend(
          &json, "\"", (one ? it.GetEnum(message, field) : it.GetRepeatedEnum(message, field, index))->name(), "\"");
    default:
      return AppendMessage(one ? it.GetMessage(message, field) : it.GetRepeatedMessage(message, field, index), json);
  }
}

void AppendMessage(const Message& message, std::string& json) {
  json += '{';
  for (int number = 0; number < message.GetDescriptor()->field_count(); ++number) {
    const FieldDescriptor* field = message.GetDescriptor()->field(number);
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    absl::StrAppend(&json, json.back() == '{' ? "\"" : ",\"", field->json_name(), "\":");
    if (!field->is_repeated()) {
      AppendValue(message, field, -1, json);
      continue;
    }
    json += '[';
    for (int index = 0, size = message.GetReflection()->FieldSize(message, field); index < size; ++index) {
      if (index > 0) json += ',';
      AppendValue(message, field, index, json);
    }
    json += ']';
  }
  json += '}';
}

// The JSON of a message that was emptied, and of what it held.
struct Hollow {
  std::string empty;
  std::string whole;
};

// In the order of the fields' numbers, which is that of the printer.
absl::Status HollowOut(Message& message, std::vector<Hollow>& hollows) {
  if (message.GetDescriptor() == v1::Keys::descriptor() || message.GetDescriptor() == v1::Geometry::descriptor()) {
    Hollow& hollow = hollows.emplace_back();
    AppendMessage(message, hollow.whole);
    hollow.whole = WithSignedZeros(std::move(hollow.whole));
    message.Clear();
    KEYREEL_ASSIGN_OR_RETURN(hollow.empty, JsonOf(*message.GetDescriptor(), ""));
    return absl::OkStatus();
  }
  const google::protobuf::Reflection& it = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  it.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr || field->is_map()) continue;
    if (!field->is_repeated()) KEYREEL_RETURN_IF_ERROR(HollowOut(*it.MutableMessage(&message, field), hollows));
    for (int index = 0; field->is_repeated() && index < it.FieldSize(message, field); ++index)
      KEYREEL_RETURN_IF_ERROR(HollowOut(*it.MutableRepeatedMessage(&message, field, index), hollows));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Response> ContentReply(Message& message) {
  std::vector<Hollow> hollows;
  KEYREEL_RETURN_IF_ERROR(HollowOut(message, hollows));
  KEYREEL_ASSIGN_OR_RETURN(const std::string outline, JsonOf(*message.GetDescriptor(), message.SerializeAsString()));
  size_t bytes = outline.size();
  for (const Hollow& hollow : hollows) bytes += hollow.whole.size();
  std::string json;
  json.reserve(bytes);
  size_t done = 0;
  for (Hollow& hollow : hollows) {
    // Users' text cannot look like it, as that has its quotation marks escaped.
    const size_t start = outline.find(hollow.empty, done);
    if (start == std::string::npos) return absl::InternalError("the content cannot be written as JSON.");
    json.append(outline, done, start - done).append(std::exchange(hollow.whole, {}));
    done = start + hollow.empty.size();
  }
  json.append(outline, done);
  return JsonReply(std::move(json));
}

}  // namespace keyreel::http
