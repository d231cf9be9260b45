#include "server/grpc/grpc_server.h"

#include <chrono>
#include <mutex>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include "core/model/text.h"
#include "core/platform/status.h"
#include "grpc/health/v1/health.pb.h"
#include "server/grpc/services.h"

namespace keyreel {
namespace {

constexpr int kMaxThreads = 128;
constexpr int kMaxMessageBytes = 64 << 20;
// A client drops a status that is over 8 KiB, and gRPC writes a byte that is not ASCII as three.
constexpr size_t kMaxErrorBytes = 2400;
constexpr auto kDrainTime = std::chrono::seconds(5);

void Configure(grpc::ServerBuilder& builder) {
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxThreads));
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // gRPC shares ports by default, which would hide a second server.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Frees the thread of a client that has vanished, and lets the SDK ping as often as it does.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 30000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  if (absl::IsDataLoss(status) || absl::IsInternal(status) || absl::IsResourceExhausted(status)) {
    spdlog::error("{}", Printable(status.message()));
  }
  return {static_cast<grpc::StatusCode>(status.code()), Shortened(status.message(), kMaxErrorBytes)};
}

struct GrpcServer::Parts {
  std::unique_ptr<grpc::Service> assets;
  std::unique_ptr<grpc::Service> transfers;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(Library& library)
    : library_(library), parts_(new Parts{NewAssetService(library), NewTransferService(library), nullptr}) {}

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(Library& library, const std::string& host, int port) {
  static std::once_flag plugins;
  std::call_once(plugins, [] {
    // Naming one of the health messages links them in, where reflection finds them.
    grpc::health::v1::HealthCheckRequest::descriptor();
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
  std::unique_ptr<GrpcServer> result(new GrpcServer(library));
  Parts& parts = *result->parts_;
  const std::string address = absl::StrCat(host, ":", port);
  grpc::ServerBuilder builder;
  Configure(builder);
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(parts.assets.get()).RegisterService(parts.transfers.get());
  parts.server = builder.BuildAndStart();
  if (!parts.server) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot listen on ", address,
        ": another server is using that port, or the address is not this machine's. Choose another with --listen."));
  }
  for (const char* service : {"keyreel.v1.AssetService", "keyreel.v1.TransferService"}) {
    parts.server->GetHealthCheckService()->SetServingStatus(service, true);
  }
  result->address_ = absl::StrCat(host, ":", port);
  return result;
}

GrpcServer::~GrpcServer() {
  if (!parts_->server) return;
  library_.live_feed().Close();
  parts_->server->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace keyreel
