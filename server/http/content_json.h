#pragma once

#include <google/protobuf/message.h>

#include "absl/status/statusor.h"
#include "server/http/exchange.h"

namespace keyreel::http {

// What JsonReply gives, for a message with keys or geometry. Protobuf's printer takes over a hundred bytes of memory
// for each number, so those are written here.
absl::StatusOr<Response> ContentReply(google::protobuf::Message& message);

}  // namespace keyreel::http
