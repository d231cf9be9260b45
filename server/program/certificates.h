// TLS certificates and their keys, in PEM.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace keyreel {

struct KeyPair {
  std::string certificate;
  std::string private_key;
};

// Signed by its own key, for ten years. `hosts` are names and IP addresses, as Address has them.
absl::StatusOr<KeyPair> MakeKeyPair(const std::vector<std::string>& hosts);

// Says what gRPC would not: that one is unreadable, that they do not belong together, or that it has expired.
absl::Status CheckKeyPair(const KeyPair& pair);

}  // namespace keyreel
