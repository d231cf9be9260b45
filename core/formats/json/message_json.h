// Settings and compositions as JSON that people read and write, by reflection. docs/reference/composed-assets.md has
// the form.
#pragma once

#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

using Json = nlohmann::ordered_json;

// Takes comments, and refuses a name that an object has twice.
absl::StatusOr<Json> ParseJson(absl::string_view text);

// Each field under its own name, and null for one that has neither a value nor a default. A reference is named as
// `names` has it, or else by its ID.
Json SettingsToJson(const google::protobuf::Message& message, const Dependencies& names = {});

// The same for only the fields of `message` that are set.
Json ChosenToJson(const google::protobuf::Message& message, const Dependencies& names = {});

// The reverse, which also takes protobuf's own JSON, and any value as a text. Errors start with the path to the value,
// and suggest the nearest name for an unknown one.
absl::Status ReadFields(const Json& json, google::protobuf::Message& message);

// Replaces one field. Null clears it.
absl::Status ReadField(const Json& json, const google::protobuf::FieldDescriptor& field,
                       google::protobuf::Message& message);

// In either spelling: rate_scale or rateScale. Null if there is none.
const google::protobuf::FieldDescriptor* FieldNamed(const google::protobuf::Descriptor& type, absl::string_view name);

// The error for a name that is none of `known`.
absl::Status NoSuchField(absl::string_view name, absl::Span<const std::string> known);
std::vector<std::string> FieldNames(const google::protobuf::Descriptor& type);

// The `value` of a message that has only that and a `name`, whose lists are written as objects. Otherwise null.
const google::protobuf::FieldDescriptor* PairValue(const google::protobuf::Descriptor* type);

}  // namespace keyreel
