// keyreel-server.
#include <iostream>

#include <CLI/CLI.hpp>
#include <grpc/support/log.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "core/model/address.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/process.h"
#include "core/platform/status.h"
#include "server/grpc/grpc_server.h"
#include "server/library/check.h"

namespace keyreel {
namespace {

constexpr absl::Duration kSweepPeriod = absl::Seconds(30);

struct Flags {
  std::string data;
  std::string listen = "127.0.0.1:7533";
  bool trust_network = false;
  std::string preview_quota = "4GiB";
};

absl::Status Serve(const Flags& flags) {
  KEYREEL_ASSIGN_OR_RETURN(const Address address, ParseAddress(flags.listen));
  if (!IsLoopback(address) && !flags.trust_network) {
    return Invalid(flags.listen, " can be reached from other machines, and this server has no passwords or encryption.",
                   " Listen on 127.0.0.1, or add --trust-network if everyone who can reach it may read and write.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t quota, About("--preview-quota", ParseBytes(flags.preview_quota)));
  HoldStopSignals();
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Open(flags.data));
  Library library(*store, {.preview_quota = quota});
  KEYREEL_ASSIGN_OR_RETURN(const auto server, GrpcServer::Start(library, address.host, address.port));
  spdlog::info("serving {} (store {})", Printable(flags.data), store->identity());
  std::cout << "listening on " << server->address() << std::endl;
  do {
    if (const absl::Status swept = library.Sweep(); !swept.ok()) spdlog::error("{}", Printable(swept.message()));
  } while (!WaitForStopSignal(kSweepPeriod));
  spdlog::info("stopping");
  return absl::OkStatus();
}

absl::Status Check(const Flags& flags) {
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Inspect(flags.data));
  const CheckReport report = CheckStore(*store);
  for (const std::string& fault : report.faults) std::cout << Printable(fault) << "\n";
  if (!report.faults.empty()) return absl::DataLossError(flags.data + " is damaged. Restore it from a backup.");
  std::cout << Printable(flags.data) << " is whole: " << Counted(report.assets, "asset") << ", "
            << Counted(report.versions, "version") << ", " << Counted(report.blobs, "blob") << ".\n";
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  CLI::App app("Keeps every version of a studio's animation.", "keyreel-server");
  app.footer(
      "Examples:\n"
      "  keyreel-server --data ~/keyreel-data\n"
      "  keyreel-server check --data ~/keyreel-data");
  app.set_version_flag("--version", KEYREEL_VERSION);
  Flags flags;
  app.add_option("--data", flags.data, "The store's directory, made if it is missing")->type_name("DIR")->required();
  app.add_option("--listen", flags.listen, "Where to serve; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_flag("--trust-network", flags.trust_network, "Allow an address that other machines can reach");
  app.add_option("--preview-quota", flags.preview_quota, "The most that previews and live IDs may take")
      ->type_name("SIZE")
      ->capture_default_str();
  const CLI::App* check =
      app.add_subcommand("check", "Verify a store, running or not; exits 1 if it is damaged")->fallthrough();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  spdlog::set_default_logger(spdlog::stderr_logger_mt("keyreel"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S %l: %v");
  // What gRPC logs unasked repeats our own errors at great length.
  if (EnvironmentVariable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args* /*line*/) {});
  SurviveFileSizeLimit();
  const absl::Status status = check->parsed() ? Check(flags) : Serve(flags);
  if (!status.ok()) std::cerr << "error: " << Printable(status.message()) << "\n";
  return status.ok() ? 0 : 1;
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
