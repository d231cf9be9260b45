#include "server/program/serving.h"

#include <cstdlib>
#include <iostream>
#include <thread>

#include "core/platform/file.h"
#include "core/platform/pause.h"
#include "core/platform/process.h"
#include "core/platform/status.h"
#include "server/program/certificates.h"

namespace keyreel {
namespace {

constexpr absl::Duration kReadinessPeriod = absl::Milliseconds(250);
constexpr absl::Duration kSweepPeriod = absl::Seconds(30);

absl::StatusOr<GrpcOptions> TransportOf(const ServerConfig& config) {
  GrpcOptions options = config.grpc;
  if (config.tls_certificate.empty()) return options;
  KEYREEL_ASSIGN_OR_RETURN(options.certificate, ReadWholeFile(config.tls_certificate));
  KEYREEL_ASSIGN_OR_RETURN(options.private_key, ReadWholeFile(config.tls_key));
  KEYREEL_RETURN_IF_ERROR(
      About(config.tls_certificate.string(), CheckKeyPair({options.certificate, options.private_key})));
  return options;
}

http::GatewayOptions GatewayOf(const ServerConfig& config, const GrpcOptions& shared) {
  http::GatewayOptions options = config.gateway;
  options.listener = {*config.http, shared.certificate, shared.private_key, shared.stall_timeout};
  options.drain_time = shared.drain_time;
  options.max_json_bytes = shared.max_request_bytes;
  return options;
}

void SweepUntil(const std::stop_token& stop, Library& library, http::Gateway* gateway) {
  while (!stop.stop_requested()) {
    if (gateway != nullptr) gateway->Sweep();
    if (const absl::Status swept = library.Sweep(); !swept.ok())
      Log(LogLevel::kError, "sweep", {{"error", swept.message()}});
    Pause(kSweepPeriod, stop);
  }
}

void ReportReadinessUntilStopped(Library& library, GrpcServer& server) {
  for (bool was_ready = true; !WaitForStopSignal(kReadinessPeriod);) {
    const absl::Status readiness = library.Readiness();
    if (readiness.ok() == std::exchange(was_ready, readiness.ok())) continue;
    server.SetReady(readiness.ok());
    readiness.ok() ? Log(LogLevel::kInfo, "ready") : Log(LogLevel::kError, "unready", {{"error", readiness.message()}});
  }
}

}  // namespace

absl::Status Serve(const ServerConfig& config) {
  const Address& address = config.listen;
  const Address& outermost = config.http && IsLoopback(address) ? *config.http : address;
  const bool reachable = !IsLoopback(outermost) || config.tls_proxy;
  if (reachable && config.tls_certificate.empty() && !config.tls_proxy) {
    return Invalid(
        outermost.host,
        " can be reached from other machines, so it needs TLS and users. Set both up with keyreel-server setup, ",
        "or give --tls-certificate and --tls-key, or --tls-proxy if a proxy provides TLS.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const GrpcOptions transport, TransportOf(config));
  HoldStopSignals();
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Open(config.store));
  Library library(*store, config.library);
  KEYREEL_RETURN_IF_ERROR(library.Readiness());
  if (reachable && !library.gate().has_users()) {
    return Invalid(
        "other machines could reach this server, and it has no users. Add the first with keyreel-server token --admin "
        "NAME.");
  }
  std::unique_ptr<http::Gateway> gateway;
  if (config.http) {
    KEYREEL_ASSIGN_OR_RETURN(gateway, http::Gateway::Start(library, store->identity(), GatewayOf(config, transport)));
  }
  KEYREEL_ASSIGN_OR_RETURN(const auto server, GrpcServer::Start(library, address.host, address.port, transport));
  Log(LogLevel::kInfo, "serving",
      {{"data", config.store.name()}, {"store", store->identity()}, {"address", server->address()}});
  std::cout << "listening on " << server->address() << "\n";
  if (gateway) std::cout << "http on " << gateway->address() << "\n";
  std::cout << std::flush;
  const std::jthread sweeper([&](const std::stop_token& stop) { SweepUntil(stop, library, gateway.get()); });
  ReportReadinessUntilStopped(library, *server);
  Log(LogLevel::kInfo, "stopping");
  library.StartDraining();
  server->SetReady(false);
  absl::SleepFor(config.drain_delay);
  if (store->lookout() != nullptr) {
    // Whatever is left by then is waiting for a database or bucket that is silent, and has acknowledged nothing.
    std::thread([limit = 2 * config.grpc.drain_time + absl::Seconds(2)] {
      absl::SleepFor(limit);
      std::_Exit(0);
    }).detach();
  }
  return absl::OkStatus();
}

}  // namespace keyreel
