#pragma once

#include <google/protobuf/message.h>

#include "absl/status/status.h"

namespace keyreel {

// Checks what holds for every message, at any depth: numbers are finite and text is UTF-8. A field or enum value that
// this release does not know is UNIMPLEMENTED, because to go on would silently drop it.
absl::Status ValidateMessage(const google::protobuf::Message& message);

}  // namespace keyreel
