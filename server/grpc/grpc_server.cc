#include "server/grpc/grpc_server.h"

#include <mutex>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "core/platform/status.h"
#include "grpc/health/v1/health.pb.h"
#include "server/grpc/services.h"

namespace keyreel {
namespace {

// With some to spare, for turning calls away.
constexpr int kMaxThreads = Gate::kMostCalls + Gate::kMostTransfers + 32;

void Configure(grpc::ServerBuilder& builder, const GrpcOptions& options) {
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxThreads));
  builder.SetMaxReceiveMessageSize(options.max_request_bytes);
  // gRPC shares ports by default, which would hide a second server.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Frees the thread of a client that has vanished, and lets the SDK ping as often as it does.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 30000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(const GrpcOptions& options) {
  if (options.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({options.private_key, options.certificate});
  return grpc::SslServerCredentials(tls);
}

}  // namespace

struct GrpcServer::Parts {
  StallGuard guard;
  absl::Duration drain_time;
  std::map<std::string, std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(Library& library, const GrpcOptions& options)
    : library_(library), parts_(new Parts{StallGuard(options.stall_timeout), options.drain_time}) {
  parts_->services = NewServices(library, parts_->guard);
}

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(Library& library, const std::string& host, int port,
                                                              const GrpcOptions& options) {
  static std::once_flag plugins;
  std::call_once(plugins, [] {
    // Naming one of the health messages links them in, where reflection finds them.
    grpc::health::v1::HealthCheckRequest::descriptor();
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
  std::unique_ptr<GrpcServer> result(new GrpcServer(library, options));
  Parts& parts = *result->parts_;
  const std::string address = absl::StrCat(host, ":", port);
  grpc::ServerBuilder builder;
  Configure(builder, options);
  builder.AddListeningPort(address, CredentialsFor(options), &port);
  for (const auto& [name, service] : parts.services) builder.RegisterService(service.get());
  parts.server = builder.BuildAndStart();
  if (!parts.server) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot listen on ", address,
        ": another server is using that port, or the address is not this machine's. Choose another with --listen."));
  }
  for (const auto& [name, service] : parts.services)
    parts.server->GetHealthCheckService()->SetServingStatus(name, true);
  result->address_ = absl::StrCat(host, ":", port);
  return result;
}

void GrpcServer::SetReady(bool ready) { parts_->server->GetHealthCheckService()->SetServingStatus(ready); }

GrpcServer::~GrpcServer() {
  if (!parts_->server) return;
  library_.feeds().Close();
  parts_->server->Shutdown(absl::ToChronoTime(absl::Now() + parts_->drain_time));
}

}  // namespace keyreel
