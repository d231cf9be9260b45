// keyreel-server.
#include <iostream>

#include <CLI/CLI.hpp>
#include <grpc/support/log.h>

#include "absl/strings/match.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/process.h"
#include "core/platform/status.h"
#include "core/usage/help_commands.h"
#include "server/library/backup.h"
#include "server/library/check.h"
#include "server/library/store_copy.h"
#include "server/log/log.h"
#include "server/program/config.h"
#include "server/program/serving.h"
#include "server/program/setup.h"
#include "server/store/migrations.h"

namespace keyreel {
namespace {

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
  const bool had_store = !absl::IsNotFound(Store::Inspect(config.store).status());
  KEYREEL_RETURN_IF_ERROR(Print(MakeAdminToken(config, admin)));
  if (!had_store) std::cerr << "note: " << Printable(config.store.name()) << " had no store, so a new one was made.\n";
  return absl::OkStatus();
}

// A tool's statements may go through a whole store.
StorePlace Patient(StorePlace place) {
  place.postgres.patience = absl::InfiniteDuration();
  return place;
}

absl::Status Check(const ServerConfig& config) {
  const std::string data = config.store.name();
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Inspect(Patient(config.store)));
  const CheckReport report = CheckStore(*store);
  KEYREEL_RETURN_IF_ERROR(About("the check did not finish", report.outage));
  KEYREEL_RETURN_IF_ERROR(PrintReport(data, report));
  if (report.faults.empty()) return absl::OkStatus();
  return absl::DataLossError(data + " is damaged. Upload the content of each damaged blob again, or restore a backup.");
}

absl::Status Copy(const ServerConfig& config, const StorePlace& given) {
  if (given.directory.empty() == given.postgres.url.empty()) return Invalid("give one of --to-data and --to-database.");
  KEYREEL_RETURN_IF_ERROR(About("--to-data", RefuseUrlAsPath(given.directory.string())));
  StorePlace to = given;
  to.bucket = config.store.bucket;
  to.bucket.url = given.bucket.url;
  const auto say = [](const std::string& line) { std::cerr << line << "\n"; };
  return PrintReport("The copy", CopyStore(Patient(config.store), Patient(to), say));
}

absl::Status Renew(const ServerConfig& config) {
  // Opening it would make one that is missing. One from an older release cannot be inspected, and is upgraded.
  absl::Status found = Store::InspectStopped(config.store).status();
  if (!found.ok() && !absl::StrContains(found.message(), RefuseOlderFormat(0, 1).message())) return found;
  KEYREEL_ASSIGN_OR_RETURN(const auto store, Store::Open(config.store));
  KEYREEL_RETURN_IF_ERROR(store->RenewIdentity());
  return Print(absl::StrCat("The store's identity is now ", store->identity(), "."));
}

int Main(int argc, char** argv) {
  CLI::App app("Keeps every version of a studio's animation.", "keyreel-server");
  app.footer(
      "Examples:\n"
      "  keyreel-server --data ~/keyreel-data --http 127.0.0.1:7534\n"
      "  keyreel-server setup --data /srv/keyreel --host anim.example --http 0.0.0.0:7534\n"
      "  keyreel-server backup --data ~/keyreel-data --to monday.backup\n"
      "  keyreel-server check --data ~/keyreel-data\n"
      "  keyreel-server --database postgresql://keyreel@db/keyreel --blobs s3://studio/keyreel\n"
      "  keyreel-server copy --data ~/keyreel-data --to-database postgresql://keyreel@db/keyreel");
  app.require_subcommand(0, 1);
  std::string file;
  std::map<std::string, std::string> flags;
  app.add_option("--config", file, "Lines of NAME = VALUE for these flags (default DIR/server.conf)")
      ->type_name("FILE");
  for (const ServerSetting& setting : ServerSettings()) {
    if (setting.secret) continue;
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
    return app.add_subcommand(name, help)
        ->group("Commands")
        ->fallthrough()
        ->footer("It also takes the options that keyreel-server --help lists, such as --data.")
        ->callback([&run, command] { run = command; });
  };
  std::vector<std::string> hosts;
  std::string admin = ToUtf8(LoginName());
  CLI::App* setup = add_command("setup", "Make a certificate, an admin and a configuration for a studio's network",
                                [&](const ServerConfig& config) {
                                  return Print(SetUpForNetwork(config, flags.contains("listen"), hosts, admin));
                                });
  setup->add_option("--host", hosts, "Each name or IP address that clients will use")->type_name("HOST")->required();
  CLI::App* token = add_command("token", "Print a new token for an admin; with SQLite, stop the server first",
                                [&](const ServerConfig& config) { return PrintToken(config, admin); });
  for (CLI::App* command : {setup, token})
    command->add_option("--admin", admin, "The admin's name")->type_name("NAME")->capture_default_str();
  add_command("check", "Verify a store, running or not; exits 1 if it is damaged", Check);
  std::string backup;
  Damage damage = Damage::kRefuse;
  CLI::App* back_up = add_command(
      "backup", "Copy a store, running or not, to a new file, and verify that",
      [&](const ServerConfig& config) { return PrintReport(backup, BackUpStore(config.store, backup, damage)); });
  back_up->add_option("--to", backup, "The backup")->type_name("FILE")->required();
  CLI::App* restore = add_command("restore", "Make a store from a backup, in a directory that has none",
                                  [&](const ServerConfig& config) {
                                    return PrintReport(config.store.name(), RestoreStore(backup, config.store, damage));
                                  });
  restore->add_option("--from", backup, "The backup")->type_name("FILE")->required();
  for (CLI::App* command : {back_up, restore}) {
    command->add_flag_callback(
        "--allow-damage", [&] { damage = Damage::kAllow; }, "Keep a copy that has faults, and list them");
  }
  StorePlace target;
  CLI::App* copy = add_command("copy", "Copy a store to another database or bucket, resumably, and verify that",
                               [&](const ServerConfig& config) { return Copy(config, target); });
  copy->add_option("--to-data", target.directory, "For SQLite")->type_name("DIR");
  copy->add_option("--to-database", target.postgres.url, "For PostgreSQL")->type_name("URL");
  copy->add_option("--to-blobs", target.bucket.url, "Without it, blobs go in that database")->type_name("URL");
  add_command("renew", "Give a store that was restored by other means a new identity", Renew);
  HelpCommands help(app, KEYREEL_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    std::cerr << "error: " << Printable(error.what()) << ". See keyreel-server --help.\n";
    return 2;
  }
  if (const std::optional<int> status = help.Run()) return *status;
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
