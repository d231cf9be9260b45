// The SDK's only use of gRPC.
#pragma once

#include <memory>
#include <string>

#include <google/protobuf/message.h>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/sdk/call.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace keyreel {

// Each function is one attempt at the method that takes that type of request. UNAVAILABLE means that another is worth
// making. Safe to call from many threads.
class Connection {
 public:
  using Message = google::protobuf::Message;

  // The client's end of a stream. Each gives false once that direction has ended, and the call's status says why.
  class Exchange {
   public:
    virtual ~Exchange() = default;

    virtual bool Write(const Message& message) = 0;
    virtual void EndWrites() = 0;
    virtual bool Read(Message& message) = 0;
  };

  // It refers to `options`.
  explicit Connection(const ClientOptions& options);

  absl::Status Send(const Call& call, const Message& request, Message& response) const;

  // Sends `first` and lets `talk` go on, which must read to the end. An error from it ends the call, and is returned.
  absl::Status Converse(const Call& call, const Message& first, absl::FunctionRef<absl::Status(Exchange&)> talk) const;

  // For a method that answers one request with a stream.
  template <typename Response>
  absl::Status Receive(const Call& call, const Message& request,
                       absl::FunctionRef<absl::Status(const Response&)> take) const {
    return Converse(call, request, [&](Exchange& exchange) {
      exchange.EndWrites();
      absl::Status taken;
      for (Response response; taken.ok() && exchange.Read(response);) taken = take(response);
      return taken;
    });
  }

 private:
  const ClientOptions& options_;
  absl::StatusOr<std::shared_ptr<grpc::Channel>> channel_;
};

}  // namespace keyreel
