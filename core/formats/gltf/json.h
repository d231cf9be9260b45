// JSON that nobody has vouched for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel::gltf {

using Json = nlohmann::json;

// Refuses nesting so deep that walking the result could overflow the stack.
absl::StatusOr<Json> ParseJson(absl::string_view text);

// These give null, or the fallback, for anything that is missing or of another type.
const Json& Member(const Json& object, const char* name);
const Json& Element(const Json& array, size_t index);
const Json::array_t& Elements(const Json& array);
std::string TextOf(const Json& value);
double NumberOf(const Json& value, double fallback);
// A whole number from 0 to below `end`.
std::optional<size_t> IndexOf(const Json& value, size_t end);

// Protobuf's JSON mapping, with the field names of the .proto files. Every number keeps its bits.
absl::StatusOr<Json> MessageToJson(const google::protobuf::Message& message);
// Replaces `message`.
absl::Status JsonToMessage(const Json& json, bool skip_unknown_fields, google::protobuf::Message& message);

}  // namespace keyreel::gltf
