// Where a server is.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel {

inline constexpr int kDefaultPort = 7533;

struct Address {
  // A name, an IPv4 address, or an IPv6 address in brackets.
  std::string host;
  int port = kDefaultPort;
};

// Reads HOST:PORT, or HOST alone for the default port.
absl::StatusOr<Address> ParseAddress(absl::string_view text);

// The same for one or more, separated by commas: the servers of one store.
absl::StatusOr<std::vector<Address>> ParseAddresses(absl::string_view text);

// Whether only this machine can reach it.
bool IsLoopback(const Address& address);

}  // namespace keyreel
