// The gRPC services: each handler translates and delegates.
#pragma once

#include <memory>

#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/status.h>

#include "server/library/library.h"

namespace keyreel {

std::unique_ptr<grpc::Service> NewAssetService(Library& library);
std::unique_ptr<grpc::Service> NewTransferService(Library& library);

// Also logs what is the server's fault, rather than the caller's.
grpc::Status ToGrpc(const absl::Status& status);

// What a handler gives when its stream can no longer be written.
inline absl::Status Sent(bool written) { return written ? absl::OkStatus() : absl::CancelledError("the client left."); }

template <typename Response>
grpc::Status Reply(absl::StatusOr<Response> result, Response* response) {
  if (!result.ok()) return ToGrpc(result.status());
  *response = *std::move(result);
  return grpc::Status::OK;
}

}  // namespace keyreel
