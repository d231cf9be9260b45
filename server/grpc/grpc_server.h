#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/library/library.h"

namespace keyreel {

// Serves a library over gRPC, with health and reflection, until it is destroyed.
class GrpcServer {
 public:
  // Port 0 picks a free one. A port that is in use is an error that names it.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(Library& library, const std::string& host, int port);
  GrpcServer(const GrpcServer&) = delete;
  GrpcServer& operator=(const GrpcServer&) = delete;
  // Ends the library's watches, and gives calls that are under way a few seconds to finish.
  ~GrpcServer();

  // HOST:PORT.
  const std::string& address() const { return address_; }

 private:
  struct Parts;

  explicit GrpcServer(Library& library);

  Library& library_;
  std::unique_ptr<Parts> parts_;
  std::string address_;
};

}  // namespace keyreel
