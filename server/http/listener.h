#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/model/address.h"
#include "server/http/exchange.h"

namespace keyreel::http {

struct ListenerOptions {
  Address address;
  // In PEM. Without them, nothing is encrypted.
  std::string certificate;
  std::string private_key;
  absl::Duration stall_timeout = absl::Minutes(2);
};

// A port and its connections, which share one thread for each core.
class Listener {
 public:
  // Port 0 picks a free one. Clients wait until Serve is called.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const ListenerOptions& options);
  // No Responder of its may be left.
  virtual ~Listener() = default;

  virtual int port() const = 0;
  // Safe to call from any thread.
  virtual size_t connections() const = 0;

  virtual void Serve(Handler& handler) = 0;
  // Waits up to `patience` for the requests that have been read to be answered. The handler is not called after this.
  virtual void Stop(absl::Duration patience) = 0;
};

}  // namespace keyreel::http
