// Results for programs. Every field is always there, even when it is false, zero or empty.
#pragma once

#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

#include "client/cli/console.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

using Json = nlohmann::ordered_json;

// On one line.
void PrintJson(Console& console, const Json& json);

Json ToJson(const v1::VersionInfo& info);
// The version's fields, and what the write did.
Json ToJson(const v1::Receipt& receipt);

// Each setting of a message of settings, under its own name, with enums as lower-case words.
Json SettingsToJson(const google::protobuf::Message& settings);

// The same for only the fields that are set.
Json ChosenToJson(const google::protobuf::Message& message);

}  // namespace keyreel
