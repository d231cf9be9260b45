// Values as people read them.
#pragma once

#include <cstdint>
#include <string>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/generated_enum_reflection.h>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"

namespace keyreel {
namespace v1 {
enum AssetType : int;
}  // namespace v1

// In lower case and without its type's prefix: "action2" for PRIORITY_ACTION2.
std::string EnumWord(const google::protobuf::EnumDescriptor& type, int value);

template <typename Enum>
std::string EnumWord(Enum value) {
  return EnumWord(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// With its article: "a clip", "an aim offset 1D".
std::string TypeWords(v1::AssetType type);

// The one of `known` that is most like `text`, or nothing if there are none.
std::string Nearest(absl::string_view text, absl::Span<const std::string> known);

// "1 event", "2 events".
std::string Counted(uint64_t count, absl::string_view thing);

// Roughly, as in "10 minutes".
std::string FormatSpan(absl::Duration span);

// Reads a size such as 500MiB or "2 GB". Every unit is a power of 1024.
absl::StatusOr<uint64_t> ParseBytes(absl::string_view text);

}  // namespace keyreel
