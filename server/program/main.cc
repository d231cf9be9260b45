// keyreel-server.
#include <iostream>

#include <CLI/CLI.hpp>
#include <grpc/support/log.h>

#include "core/model/address.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/process.h"
#include "core/platform/status.h"
#include "server/grpc/grpc_server.h"
#include "server/library/backup.h"
#include "server/library/check.h"
#include "server/log/log.h"
#include "server/program/certificates.h"
#include "server/program/config.h"
#include "server/program/setup.h"

namespace keyreel {
namespace {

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
  options.max_json_bytes = shared.max_request_bytes;
  return options;
}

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
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Open(config.data));
  Library library(*store, config.library);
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
      {{"data", config.data.string()}, {"store", store->identity()}, {"address", server->address()}});
  std::cout << "listening on " << server->address() << "\n";
  if (gateway) std::cout << "http on " << gateway->address() << "\n";
  std::cout << std::flush;
  do {
    if (gateway) gateway->Sweep();
    if (const absl::Status swept = library.Sweep(); !swept.ok())
      Log(LogLevel::kError, "sweep", {{"error", swept.message()}});
  } while (!WaitForStopSignal(kSweepPeriod));
  Log(LogLevel::kInfo, "stopping");
  return absl::OkStatus();
}

absl::Status Print(const absl::StatusOr<std::string>& text) {
  if (text.ok()) std::cout << *text << "\n";
  return text.status();
}

absl::Status PrintReport(const std::string& path, const absl::StatusOr<CheckReport>& report) {
  KEYREEL_RETURN_IF_ERROR(report.status());
  for (const std::string& fault : report->faults) std::cout << Printable(fault) << "\n";
  return Print(absl::StrCat(Printable(path), report->faults.empty() ? " is whole: " : " has the faults above, in ",
                            Counted(report->assets, "asset"), ", ", Counted(report->versions, "version"), ", ",
                            Counted(report->blobs, "blob"), "."));
}

absl::Status PrintToken(const ServerConfig& config, const std::string& admin) {
  std::error_code ignored;
  const bool had_store = std::filesystem::exists(Store::DatabaseIn(config.data), ignored);
  KEYREEL_RETURN_IF_ERROR(Print(MakeAdminToken(config, admin)));
  if (!had_store) std::cerr << "note: " << Printable(config.data.string()) << " had no store, so a new one was made.\n";
  return absl::OkStatus();
}

absl::Status Check(const ServerConfig& config) {
  const std::string data = config.data.string();
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Inspect(data));
  const CheckReport report = CheckStore(*store);
  KEYREEL_RETURN_IF_ERROR(PrintReport(data, report));
  if (report.faults.empty()) return absl::OkStatus();
  return absl::DataLossError(data + " is damaged. Upload the content of each damaged blob again, or restore a backup.");
}

int Main(int argc, char** argv) {
  CLI::App app("Keeps every version of a studio's animation.", "keyreel-server");
  app.footer(
      "Examples:\n"
      "  keyreel-server --data ~/keyreel-data --http 127.0.0.1:7534\n"
      "  keyreel-server setup --data /srv/keyreel --host anim.example --http 0.0.0.0:7534\n"
      "  keyreel-server backup --data ~/keyreel-data --to monday.backup\n"
      "  keyreel-server check --data ~/keyreel-data");
  app.set_version_flag("--version", KEYREEL_VERSION);
  app.require_subcommand(0, 1);
  std::string file;
  std::map<std::string, std::string> flags;
  app.add_option("--config", file, "Lines of NAME = VALUE for these flags (default DIR/server.conf)")
      ->type_name("FILE");
  for (const ServerSetting& setting : ServerSettings()) {
    const auto set = [&](const std::string& value) { flags[setting.name] = value; };
    if (setting.kind.empty()) {
      app.add_flag_callback(
          FlagFor(setting.name), [set] { set("on"); }, setting.help);
    } else {
      app.add_option_function<std::string>(FlagFor(setting.name), set, setting.help)->type_name(setting.kind);
    }
  }
  std::function<absl::Status(const ServerConfig&)> run = Serve;
  const auto add_command = [&](const char* name, const char* help, const decltype(run)& command) {
    return app.add_subcommand(name, help)->fallthrough()->callback([&run, command] { run = command; });
  };
  std::vector<std::string> hosts;
  std::string admin = ToUtf8(LoginName());
  CLI::App* setup = add_command("setup", "Make a certificate, an admin and a configuration for a studio's network",
                                [&](const ServerConfig& config) {
                                  return Print(SetUpForNetwork(config, flags.contains("listen"), hosts, admin));
                                });
  setup->add_option("--host", hosts, "Each name or IP address that clients will use")->type_name("HOST")->required();
  CLI::App* token = add_command("token", "Print a new token for an admin, while the server is stopped",
                                [&](const ServerConfig& config) { return PrintToken(config, admin); });
  for (CLI::App* command : {setup, token})
    command->add_option("--admin", admin, "The admin's name")->type_name("NAME")->capture_default_str();
  add_command("check", "Verify a store, running or not; exits 1 if it is damaged", Check);
  std::string backup;
  Damage damage = Damage::kRefuse;
  CLI::App* back_up = add_command(
      "backup", "Copy a store, running or not, to a new file, and verify that",
      [&](const ServerConfig& config) { return PrintReport(backup, BackUpStore(config.data, backup, damage)); });
  back_up->add_option("--to", backup, "The backup")->type_name("FILE")->required();
  CLI::App* restore = add_command("restore", "Make a store from a backup, in a directory that has none",
                                  [&](const ServerConfig& config) {
                                    return PrintReport(config.data.string(), RestoreStore(backup, config.data, damage));
                                  });
  restore->add_option("--from", backup, "The backup")->type_name("FILE")->required();
  for (CLI::App* command : {back_up, restore}) {
    command->add_flag_callback(
        "--allow-damage", [&] { damage = Damage::kAllow; }, "Keep a copy that has faults, and list them");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  const absl::StatusOr<ServerConfig> config = LoadServerConfig(file, flags);
  if (config.ok()) StartLog(config->log_level);
  // What gRPC logs unasked repeats our own errors at great length.
  if (EnvironmentVariable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args* /*line*/) {});
  SurviveFileSizeLimit();
  const absl::Status status = config.ok() ? run(*config) : config.status();
  StopLog();
  if (!status.ok()) std::cerr << "error: " << Printable(status.message()) << "\n";
  return status.ok() ? 0 : config.ok() ? 1 : 2;
}

}  // namespace
}  // namespace keyreel

int main(int argc, char** argv) {
  try {
    return keyreel::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
