#include "client/sdk/connection.h"

#include <algorithm>

#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/sync_stream.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/model/address.h"
#include "core/model/message_rules.h"
#include "core/model/retry_status.h"
#include "core/model/rpc.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

using Message = google::protobuf::Message;
using Wire = google::protobuf::MessageLite;
using grpc::internal::RpcMethod;

absl::StatusOr<std::shared_ptr<grpc::Channel>> ChannelTo(const Address& address, const ClientOptions& options) {
  if (!std::all_of(options.token.begin(), options.token.end(), absl::ascii_isgraph)) {
    return Invalid("the token has a space or another character that no token has. Copy it again.");
  }
  if (!options.certificate.empty() && !absl::StrContains(options.certificate, "-----BEGIN CERTIFICATE-----")) {
    return Invalid("the certificate is not in PEM. Give the certificate.pem that keyreel-server setup wrote.");
  }
  const bool tls =
      options.tls == Tls::kAutomatic ? !options.certificate.empty() || !IsLoopback(address) : options.tls == Tls::kOn;
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(static_cast<int>(kMaxManifestBytes));
  // A proxy that was set up for the web would otherwise get the studio's animation.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Call::Retry repeats whole calls, so gRPC need not keep a copy of what was sent.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // With the default patience, these add up to under 30 seconds however the server fails.
  arguments.SetInt(GRPC_ARG_DNS_ARES_QUERY_TIMEOUT_MS, 5000);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 4000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 9000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(
      absl::StrCat("dns:///", address.host, ":", address.port),
      tls ? grpc::SslCredentials({.pem_root_certs = options.certificate}) : grpc::InsecureChannelCredentials(),
      arguments);
}

absl::Status FromGrpc(const grpc::Status& status, const Call& call) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  // A server that is stopping cancels its calls, and one with no free thread turns them away unread.
  if ((code == absl::StatusCode::kCancelled && !call.stop().stop_requested()) ||
      (code == absl::StatusCode::kResourceExhausted && absl::StrContains(status.error_message(), "Threadpool"))) {
    return absl::UnavailableError("it is busy or stopping");
  }
  if (code == absl::StatusCode::kUnimplemented && status.error_message().empty()) {
    return absl::UnimplementedError("the server does not know this call. Check that it is a recent keyreel-server.");
  }
  return {code, status.error_message()};
}

// A gRPC context with the user's token and the call's deadline, which the call's stop token cancels.
class Context {
 public:
  Context(const ClientOptions& options, const Call& call) : on_stop_(call.stop(), [this] { context_.TryCancel(); }) {
    if (call.deadline() != absl::InfiniteFuture()) context_.set_deadline(absl::ToChronoTime(call.deadline()));
    if (!options.token.empty()) context_.AddMetadata(kTokenKey, "Bearer " + options.token);
    if (!options.author.empty()) context_.AddMetadata(kUserKey, Shortened(options.author, 256));
  }

  grpc::ClientContext* get() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

class GrpcExchange : public Connection::Exchange {
 public:
  GrpcExchange(grpc::Channel& channel, const RpcMethod& method, grpc::ClientContext& context)
      : stream_(grpc::internal::ClientReaderWriterFactory<Wire, Wire>::Create(&channel, method, &context)) {}

  bool Write(const Message& message) override { return stream_->Write(message); }
  void EndWrites() override { stream_->WritesDone(); }
  bool Read(Message& message) override { return stream_->Read(&message); }

  grpc::Status Finish() { return stream_->Finish(); }

 private:
  std::unique_ptr<grpc::ClientReaderWriter<Wire, Wire>> stream_;
};

std::string PathFor(const Message& request) { return PathOf(*MethodTaking(*request.GetDescriptor())); }

}  // namespace

// Starting anywhere spreads clients over the servers.
Connection::Connection(const ClientOptions& options)
    : options_(options), fault_(Connect()), turn_(static_cast<uint8_t>(RandomBytes(1)[0])) {}

absl::Status Connection::Connect() {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Address> addresses, ParseAddresses(options_.server));
  for (const Address& address : addresses) {
    KEYREEL_ASSIGN_OR_RETURN(auto channel, ChannelTo(address, options_));
    servers_.push_back({address.host, std::move(channel)});
  }
  return absl::OkStatus();
}

absl::Status Connection::Attempt(const Message& request,
                                 absl::FunctionRef<absl::Status(grpc::Channel&)> attempt) const {
  KEYREEL_RETURN_IF_ERROR(fault_);
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(request));
  size_t turn = turn_;
  absl::Status status = attempt(*servers_[turn % servers_.size()].channel);
  // Of many calls that fail on one server, only the first moves on.
  if (absl::IsUnavailable(status) && !IsStillCooking(status)) turn_.compare_exchange_strong(turn, turn + 1);
  return status;
}

absl::Status Connection::Send(const Call& call, const Message& request, Message& response) const {
  return Attempt(request, [&](grpc::Channel& channel) {
    Context context(options_, call);
    const std::string path = PathFor(request);
    return FromGrpc(grpc::internal::BlockingUnaryCall<Wire, Wire>(&channel, {path.c_str(), RpcMethod::NORMAL_RPC},
                                                                  context.get(), request, &response),
                    call);
  });
}

absl::Status Connection::Converse(const Call& call, const Message& first,
                                  absl::FunctionRef<absl::Status(Exchange&)> talk) const {
  return Attempt(first, [&](grpc::Channel& channel) {
    Context context(options_, call);
    const std::string path = PathFor(first);
    GrpcExchange exchange(channel, {path.c_str(), RpcMethod::BIDI_STREAMING}, *context.get());
    exchange.Write(first);
    const absl::Status talked = talk(exchange);
    if (!talked.ok()) context.get()->TryCancel();
    const absl::Status ended = FromGrpc(exchange.Finish(), call);
    return talked.ok() ? ended : talked;
  });
}

}  // namespace keyreel
