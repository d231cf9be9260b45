#pragma once

#include "absl/time/time.h"

namespace keyreel {

// Waits until a socket can be read or, if `writing`, written, or has failed. It may give false before `timeout`.
bool WaitForSocket(int socket, bool writing, absl::Duration timeout);

}  // namespace keyreel
