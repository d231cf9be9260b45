// What an operator does to a store whose server is stopped. Each gives the text to print.
#pragma once

#include <string>
#include <vector>

#include "server/program/config.h"

namespace keyreel {

// Makes a certificate for `hosts`, a configuration that serves the network with it, and an admin with a token.
absl::StatusOr<std::string> SetUpForNetwork(const ServerConfig& config, bool listen_given,
                                            const std::vector<std::string>& hosts, const std::string& admin);

// A new token for an admin of the server, who is added, enabled and promoted as need be.
absl::StatusOr<std::string> MakeAdminToken(const ServerConfig& config, const std::string& admin);

}  // namespace keyreel
