// Reading any field of any message.
#pragma once

#include <cstdint>
#include <string>

#include <google/protobuf/message.h>

#include "absl/strings/string_view.h"

namespace keyreel {

// How many values a field that is present has.
inline int ValueCount(const google::protobuf::Message& message, const google::protobuf::FieldDescriptor& field) {
  return field.is_repeated() ? message.GetReflection()->FieldSize(message, &field) : 1;
}

// Calls `visit` with one value of a field: an int64_t for any integer, enum or bool, or a float, double,
// absl::string_view or message. `index` is ignored unless the field is repeated.
template <typename Visitor>
auto VisitValue(const google::protobuf::Message& message, const google::protobuf::FieldDescriptor& field, int index,
                const Visitor& visit) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& from = *message.GetReflection();
#define KEYREEL_VALUE(Type) \
  (field.is_repeated() ? from.GetRepeated##Type(message, &field, index) : from.Get##Type(message, &field))
  switch (field.cpp_type()) {
    case Field::CPPTYPE_INT32:
      return visit(static_cast<int64_t>(KEYREEL_VALUE(Int32)));
    case Field::CPPTYPE_INT64:
      return visit(static_cast<int64_t>(KEYREEL_VALUE(Int64)));
    case Field::CPPTYPE_UINT32:
      return visit(static_cast<int64_t>(KEYREEL_VALUE(UInt32)));
    case Field::CPPTYPE_UINT64:
      return visit(static_cast<int64_t>(KEYREEL_VALUE(UInt64)));
    case Field::CPPTYPE_BOOL:
      return visit(static_cast<int64_t>(KEYREEL_VALUE(Bool)));
    case Field::CPPTYPE_ENUM:
      return visit(static_cast<int64_t>(KEYREEL_VALUE(EnumValue)));
    case Field::CPPTYPE_FLOAT:
      return visit(KEYREEL_VALUE(Float));
    case Field::CPPTYPE_DOUBLE:
      return visit(KEYREEL_VALUE(Double));
    case Field::CPPTYPE_MESSAGE:
      return visit(KEYREEL_VALUE(Message));
    case Field::CPPTYPE_STRING:
      break;
  }
#undef KEYREEL_VALUE
  std::string scratch;
  return visit(absl::string_view(field.is_repeated() ? from.GetRepeatedStringReference(message, &field, index, &scratch)
                                                     : from.GetStringReference(message, &field, &scratch)));
}

}  // namespace keyreel
