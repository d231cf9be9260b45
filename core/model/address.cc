#include "core/model/address.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

bool HasOnly(absl::string_view text, absl::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == absl::string_view::npos;
}

bool IsHost(absl::string_view host) {
  if (host.size() > 2 && host.front() == '[' && host.back() == ']') {
    return HasOnly(host.substr(1, host.size() - 2), "0123456789abcdef:.");
  }
  // gRPC would read "unix:7533" as a socket file.
  return HasOnly(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") && host != "unix" && host != "unix-abstract";
}

}  // namespace

absl::StatusOr<Address> ParseAddress(absl::string_view text) {
  Address address{.host = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text))};
  bool has_valid_port = true;
  if (const size_t colon = address.host.rfind(':'); colon != std::string::npos && address.host.back() != ']') {
    const std::string port = address.host.substr(colon + 1);
    has_valid_port = HasOnly(port, "0123456789") && absl::SimpleAtoi(port, &address.port) && address.port <= 65535;
    address.host.resize(colon);
  }
  if (has_valid_port && IsHost(address.host)) return address;
  return Invalid(Quoted(text), " is not a server's address. Give HOST:PORT, such as 127.0.0.1:", kDefaultPort, ".");
}

absl::StatusOr<std::vector<Address>> ParseAddresses(absl::string_view text) {
  std::vector<Address> addresses;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    KEYREEL_ASSIGN_OR_RETURN(addresses.emplace_back(), ParseAddress(part));
  }
  return addresses;
}

bool IsLoopback(const Address& address) {
  return address.host == "localhost" || address.host == "[::1]" ||
         (absl::StartsWith(address.host, "127.") && HasOnly(address.host, "0123456789."));
}

}  // namespace keyreel
