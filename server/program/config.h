// The server's settings, each of which is a flag and a line of its configuration file.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/address.h"
#include "server/grpc/grpc_server.h"
#include "server/http/gateway.h"
#include "server/log/log.h"

namespace keyreel {

// In the data directory. It is read unless another is named.
inline constexpr const char* kConfigName = "server.conf";

struct ServerConfig {
  StorePlace store;
  Address listen{.host = "127.0.0.1"};
  std::filesystem::path tls_certificate;
  std::filesystem::path tls_key;
  bool tls_proxy = false;
  LogLevel log_level = LogLevel::kInfo;
  // How long it goes on serving after a stop signal, while it says that it is unready.
  absl::Duration drain_delay;
  LibraryOptions library;
  // Without its certificate and key.
  GrpcOptions grpc;
  // Without it there is no gateway.
  std::optional<Address> http;
  // Without its listener, and the limits that it shares with gRPC.
  keyreel::http::GatewayOptions gateway;
};

struct ServerSetting {
  // With underscores, where the flag has dashes.
  std::string name;
  // Stands for the value in the help. Empty for a switch.
  std::string kind;
  std::string help;
  // A relative path starts at `folder`.
  std::function<absl::Status(const std::string& value, const std::filesystem::path& folder, ServerConfig&)> apply;
  // It has no flag, as other users can read a command line.
  bool secret = false;
};

const std::vector<ServerSetting>& ServerSettings();

// Without quoting it, as a URL may have a password.
absl::Status RefuseUrlAsPath(const std::string& path);

std::string FlagFor(const std::string& name);

// `flags` are by setting, and win over the file, which wins over the AWS_* variables. `file` may be empty.
absl::StatusOr<ServerConfig> LoadServerConfig(std::filesystem::path file,
                                              const std::map<std::string, std::string>& flags);

}  // namespace keyreel
