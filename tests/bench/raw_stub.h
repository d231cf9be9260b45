// Calls as a generated stub makes them, with nothing of the SDK.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>

#include "core/model/rpc.h"

namespace keyreel {

// Each has a connection of its own, as separate programs would.
template <typename Request, typename Response>
class RawStub {
 public:
  explicit RawStub(const std::string& address) : channel_(Connect(address)) {}

  Response operator()(const Request& request) const {
    grpc::ClientContext context;
    Response response;
    const grpc::Status status =
        grpc::internal::BlockingUnaryCall(channel_.get(), method_, &context, request, &response);
    if (!status.ok()) throw std::runtime_error(status.error_message());
    return response;
  }

 private:
  static std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  }

  std::shared_ptr<grpc::Channel> channel_;
  std::string path_ = PathOf(*MethodTaking(*Request::descriptor()));
  grpc::internal::RpcMethod method_{path_.c_str(), grpc::internal::RpcMethod::NORMAL_RPC, channel_};
};

}  // namespace keyreel
