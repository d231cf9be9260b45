// The SDK's only use of gRPC.
#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/sdk/call.h"
#include "core/model/manifest.h"
#include "keyreel/v1/asset_service.pb.h"
#include "keyreel/v1/transfer_service.pb.h"

namespace keyreel {

// Each function is one attempt. UNAVAILABLE means that another is worth making. Safe to call from many threads.
class Connection {
 public:
  explicit Connection(const std::string& server);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  absl::Status Send(const Call& call, const v1::DescribeRequest& request, v1::DescribeResponse& response) const;
  absl::Status Send(const Call& call, const v1::ListAssetsRequest& request, v1::ListAssetsResponse& response) const;
  absl::Status Send(const Call& call, const v1::ListVersionsRequest& request, v1::ListVersionsResponse& response) const;
  absl::Status Send(const Call& call, const v1::RenameRequest& request, v1::RenameResponse& response) const;
  absl::Status Send(const Call& call, const v1::RevertRequest& request, v1::RevertResponse& response) const;
  absl::Status Send(const Call& call, const v1::ResolveRequest& request, v1::ResolveResponse& response) const;

  // Codes and sends the payloads that the server lacks.
  absl::Status Push(const Call& call, const v1::Destination& destination, const Parcel& parcel,
                    v1::Receipt& receipt) const;

  // An error from `take` ends the stream, and is returned.
  absl::Status Pull(const Call& call, const v1::PullRequest& request,
                    absl::FunctionRef<absl::Status(const v1::PullResponse&)> take) const;
  absl::Status Watch(const Call& call, const v1::WatchLiveRequest& request,
                     absl::FunctionRef<absl::Status(const v1::WatchLiveResponse&)> take) const;

 private:
  struct Stubs;

  absl::Status Check(const google::protobuf::Message& request) const;

  absl::StatusOr<std::unique_ptr<Stubs>> stubs_;
};

}  // namespace keyreel
