// The SDK's only use of gRPC.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include <google/protobuf/message.h>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/sdk/call.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace keyreel {

// Each function is one attempt at the method that takes that type of request. UNAVAILABLE means that another is worth
// making, which goes to the next server if there are several. Safe to call from many threads.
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

  // Of the server that is in use.
  std::string host() const { return servers_.empty() ? "" : servers_[turn_ % servers_.size()].host; }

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
  struct Server {
    std::string host;
    std::shared_ptr<grpc::Channel> channel;
  };

  absl::Status Connect();
  absl::Status Attempt(const Message& request, absl::FunctionRef<absl::Status(grpc::Channel&)> attempt) const;

  const ClientOptions& options_;
  std::vector<Server> servers_;
  // What is wrong with the options.
  absl::Status fault_;
  mutable std::atomic<size_t> turn_ = 0;
};

}  // namespace keyreel
