#include <poll.h>

#include "core/platform/socket.h"

namespace keyreel {

bool WaitForSocket(int socket, bool writing, absl::Duration timeout) {
  pollfd wanted{socket, static_cast<short>(writing ? POLLIN | POLLOUT : POLLIN), 0};
  return poll(&wanted, 1, static_cast<int>(absl::ToInt64Milliseconds(timeout))) > 0;
}

}  // namespace keyreel
