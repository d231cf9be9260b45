#include "core/model/canonical.h"

#include <vector>

#include <google/protobuf/util/message_differencer.h>

#include "core/model/field_values.h"
#include "keyreel/v1/values.pb.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr size_t kBufferBytes = 1 << 10;

bool HasDeclaredDefault(const Message& message, const FieldDescriptor& field) {
  if (!field.has_default_value()) return false;
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_message_field_comparison(google::protobuf::util::MessageDifferencer::EQUIVALENT);
  const Message& defaults = *message.GetReflection()->GetMessageFactory()->GetPrototype(message.GetDescriptor());
  return differencer.CompareWithFields(message, defaults, {&field}, {&field});
}

// An ID means something only in one store, and the digest beside it says the same.
bool IsReferenceId(const FieldDescriptor& field) {
  return field.number() == v1::Reference::kIdFieldNumber && field.containing_type() == v1::Reference::descriptor();
}

}  // namespace

void CanonicalHash::AddRaw(absl::string_view bytes) {
  if (buffer_.size() + bytes.size() <= kBufferBytes) {
    buffer_.append(bytes.data(), bytes.size());
    return;
  }
  hash_.Add(buffer_);
  buffer_.clear();
  hash_.Add(bytes);
}

void CanonicalHash::AddText(absl::string_view text) {
  AddNumber<uint64_t>(text.size());
  AddRaw(text);
}

void CanonicalHash::AddMessage(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (HasDeclaredDefault(message, *field) || IsReferenceId(*field)) continue;
    const int count = ValueCount(message, *field);
    AddNumber<uint32_t>(field->number());
    AddNumber<uint32_t>(count);
    for (int index = 0; index < count; ++index) AddValue(message, *field, index);
  }
  AddNumber<uint32_t>(0);
}

void CanonicalHash::AddValue(const Message& message, const FieldDescriptor& field, int index) {
  VisitValue(message, field, index, [this]<typename T>(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      AddNumber(value);
    } else if constexpr (std::is_same_v<T, absl::string_view>) {
      AddText(value);
    } else {
      AddMessage(value);
    }
  });
}

std::string CanonicalHash::Finish() {
  hash_.Add(buffer_);
  return hash_.Finish();
}

}  // namespace keyreel
