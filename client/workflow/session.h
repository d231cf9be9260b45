#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

// A mistake in what was asked for, rather than in the content.
absl::Status UsageError(absl::string_view message);
bool IsUsageError(const absl::Status& status);

// The server and the user, as a piece of work that the command line and the editor share sees them.
class Session {
 public:
  virtual ~Session() = default;

  virtual absl::StatusOr<ClientOptions> client_options() const = 0;
  virtual absl::StatusOr<Client> client() = 0;

  virtual void Note(absl::string_view message) = 0;
  virtual void Warn(absl::string_view message) = 0;
  // Each is about `thing`, unless that is empty.
  void WarnAll(const std::vector<std::string>& messages, absl::string_view thing = "");

  // Options for a call that the user waits for.
  virtual CallOptions WithProgress(const std::string& label) = 0;
};

}  // namespace keyreel
