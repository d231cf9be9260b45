#pragma once

#include <memory>
#include <string>

#include "absl/time/time.h"
#include "server/http/exchange.h"
#include "server/http/wire.h"

namespace keyreel::http {

// Reads one client's requests and writes their responses, in turn. Call it only on its wire's thread.
class Connection {
 public:
  // It lasts until it closes. `stall_timeout` is how long the client may leave a response untaken.
  static std::weak_ptr<Connection> Start(std::unique_ptr<Wire> wire, std::string peer, Handler& handler,
                                         absl::Duration stall_timeout);
  virtual ~Connection() = default;

  // Call it often. It gives up on a client that is too slow.
  virtual void CheckPace() = 0;
  // Closes it once any request that has been read is answered.
  virtual void Drain() = 0;
  virtual void Close() = 0;
};

}  // namespace keyreel::http
