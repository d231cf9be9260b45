#include "client/sdk/connection.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "absl/strings/match.h"
#include "core/codec/chunks.h"
#include "core/model/address.h"
#include "core/model/message_rules.h"
#include "core/platform/status.h"
#include "keyreel/v1/asset_service.grpc.pb.h"
#include "keyreel/v1/transfer_service.grpc.pb.h"

namespace keyreel {
namespace {

std::shared_ptr<grpc::Channel> Connect(const Address& address) {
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
  return grpc::CreateCustomChannel(absl::StrCat("dns:///", address.host, ":", address.port),
                                   grpc::InsecureChannelCredentials(), arguments);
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

// A gRPC context with the call's deadline, which the call's stop token cancels.
class Context {
 public:
  explicit Context(const Call& call) : on_stop_(call.stop(), [this] { context_.TryCancel(); }) {
    if (call.deadline() != absl::InfiniteFuture()) context_.set_deadline(absl::ToChronoTime(call.deadline()));
  }

  grpc::ClientContext* get() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

template <typename Stub, typename Request, typename Response>
absl::Status Unary(const Call& call, Stub& stub,
                   grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                   const Request& request, Response& response) {
  Context context(call);
  return FromGrpc((stub.*method)(context.get(), request, &response), call);
}

// Reads a stream to its end, which an error from `take` brings on.
template <typename Response, typename Stream>
absl::Status Drain(const Call& call, Context& context, Stream& stream,
                   absl::FunctionRef<absl::Status(const Response&)> take) {
  absl::Status taken;
  for (Response response; stream.Read(&response);) {
    if (taken.ok()) taken = take(response);
    if (!taken.ok()) context.get()->TryCancel();
  }
  const absl::Status ended = FromGrpc(stream.Finish(), call);
  return taken.ok() ? ended : taken;
}

using PushStream = grpc::ClientReaderWriter<v1::PushRequest, v1::PushResponse>;

absl::Status SendBlobs(const Call& call, const Parcel& parcel, const v1::PushResponse& wanted, PushStream& stream) {
  std::vector<const Payload*> payloads;
  Progress progress;
  for (const std::string& digest : wanted.missing()) {
    const auto payload = parcel.payloads.find(digest);
    if (payload == parcel.payloads.end())
      return absl::InternalError("the server asked for a blob that was not offered.");
    payloads.push_back(&payload->second);
    progress.total += ShapeOf(payload->second).decoded_bytes;
  }
  ChunkSender<v1::PushRequest> sender(
      [&](const v1::PushRequest& piece) { return stream.Write(piece) ? absl::OkStatus() : absl::CancelledError(); });
  call.Report(progress);
  // If a write fails, the status that ends the stream says why.
  for (const Payload* payload : payloads) {
    if (!sender.Add(EncodeBlob(*payload)).ok()) return absl::OkStatus();
    progress.done += ShapeOf(*payload).decoded_bytes;
    call.Report(progress);
  }
  if (sender.Flush().ok()) stream.WritesDone();
  return absl::OkStatus();
}

}  // namespace

struct Connection::Stubs {
  explicit Stubs(const std::shared_ptr<grpc::Channel>& channel) : assets(channel), transfers(channel) {}

  v1::AssetService::Stub assets;
  v1::TransferService::Stub transfers;
};

Connection::Connection(const std::string& server) {
  const absl::StatusOr<Address> address = ParseAddress(server);
  if (address.ok()) {
    stubs_ = std::make_unique<Stubs>(Connect(*address));
  } else {
    stubs_ = address.status();
  }
}

Connection::~Connection() = default;

absl::Status Connection::Check(const google::protobuf::Message& request) const {
  return stubs_.ok() ? ValidateMessage(request) : stubs_.status();
}

absl::Status Connection::Send(const Call& call, const v1::DescribeRequest& request,
                              v1::DescribeResponse& response) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  return Unary(call, (*stubs_)->assets, &v1::AssetService::Stub::Describe, request, response);
}

absl::Status Connection::Send(const Call& call, const v1::ListAssetsRequest& request,
                              v1::ListAssetsResponse& response) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  return Unary(call, (*stubs_)->assets, &v1::AssetService::Stub::ListAssets, request, response);
}

absl::Status Connection::Send(const Call& call, const v1::ListVersionsRequest& request,
                              v1::ListVersionsResponse& response) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  return Unary(call, (*stubs_)->assets, &v1::AssetService::Stub::ListVersions, request, response);
}

absl::Status Connection::Send(const Call& call, const v1::RenameRequest& request, v1::RenameResponse& response) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  return Unary(call, (*stubs_)->assets, &v1::AssetService::Stub::Rename, request, response);
}

absl::Status Connection::Send(const Call& call, const v1::RevertRequest& request, v1::RevertResponse& response) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  return Unary(call, (*stubs_)->assets, &v1::AssetService::Stub::Revert, request, response);
}

absl::Status Connection::Send(const Call& call, const v1::ResolveRequest& request,
                              v1::ResolveResponse& response) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  return Unary(call, (*stubs_)->transfers, &v1::TransferService::Stub::Resolve, request, response);
}

absl::Status Connection::Push(const Call& call, const v1::Destination& destination, const Parcel& parcel,
                              v1::Receipt& receipt) const {
  KEYREEL_RETURN_IF_ERROR(Check(destination));
  v1::PushRequest first;
  *first.mutable_header()->mutable_destination() = destination;
  *first.mutable_header()->mutable_manifest() = parcel.manifest;
  Context context(call);
  const std::unique_ptr<PushStream> stream = (*stubs_)->transfers.Push(context.get());
  stream->Write(first);
  bool acknowledged = false;
  const absl::Status status = Drain<v1::PushResponse>(call, context, *stream, [&](const v1::PushResponse& response) {
    if (!response.has_receipt()) return SendBlobs(call, parcel, response, *stream);
    receipt = response.receipt();
    acknowledged = true;
    return absl::OkStatus();
  });
  if (acknowledged) return absl::OkStatus();
  return status.ok() ? absl::InternalError("the server ended the upload without a receipt.") : status;
}

absl::Status Connection::Pull(const Call& call, const v1::PullRequest& request,
                              absl::FunctionRef<absl::Status(const v1::PullResponse&)> take) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  Context context(call);
  return Drain(call, context, *(*stubs_)->transfers.Pull(context.get(), request), take);
}

absl::Status Connection::Watch(const Call& call, const v1::WatchLiveRequest& request,
                               absl::FunctionRef<absl::Status(const v1::WatchLiveResponse&)> take) const {
  KEYREEL_RETURN_IF_ERROR(Check(request));
  Context context(call);
  return Drain(call, context, *(*stubs_)->assets.WatchLive(context.get(), request), take);
}

}  // namespace keyreel
