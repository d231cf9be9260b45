// Results for programs. Every field is always there, even when it is false, zero or empty.
#pragma once

#include "client/cli/console.h"
#include "core/formats/json/message_json.h"
#include "keyreel/playback/root_motion.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

// On one line.
void PrintJson(Console& console, const Json& json);

// In UTC, or empty if there is none.
std::string TimeText(const google::protobuf::Timestamp& time);

Json ToJson(const v1::VersionInfo& info);
// The version's fields, and what the write did.
Json ToJson(const v1::Receipt& receipt);

Json ToJson(const RootMotion& motion);

}  // namespace keyreel
