#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/library/library.h"

namespace keyreel {

struct GrpcOptions {
  // In PEM. Without them, nothing is encrypted.
  std::string certificate;
  std::string private_key;
  int max_request_bytes = 64 << 20;
  // How long an upload or download may wait for one message to come or go.
  absl::Duration stall_timeout = absl::Minutes(2);
  absl::Duration drain_time = absl::Seconds(5);
};

// Serves a library over gRPC, with health and reflection, until it is destroyed.
class GrpcServer {
 public:
  // Port 0 picks a free one. A port that is in use is an error that names it.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(Library& library, const std::string& host, int port,
                                                           const GrpcOptions& options = {});
  GrpcServer(const GrpcServer&) = delete;
  GrpcServer& operator=(const GrpcServer&) = delete;
  // Ends the library's watches, and gives calls that are under way its `drain_time` to finish.
  ~GrpcServer();

  // What its health checks say.
  void SetReady(bool ready);

  // HOST:PORT.
  const std::string& address() const { return address_; }

 private:
  struct Parts;

  GrpcServer(Library& library, const GrpcOptions& options);

  Library& library_;
  std::unique_ptr<Parts> parts_;
  std::string address_;
};

}  // namespace keyreel
