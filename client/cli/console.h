#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

inline constexpr int kUsageExit = 2;

// A mistake in the command line itself.
absl::Status UsageError(absl::string_view message);
bool IsUsageError(const absl::Status& status);

// What a command talks through: standard output for results, standard error for everything else, and the server.
// Whatever text it is given is shown, and never obeyed by the terminal.
class Console {
 public:
  struct Settings {
    bool json = false;
    std::string server;
  };

  explicit Console(Settings settings) : settings_(std::move(settings)) {}

  bool json() const { return settings_.json; }

  // A server that is `given` wins over --server.
  absl::StatusOr<ClientOptions> client_options(const std::string& given = "") const;
  absl::StatusOr<Client> client();

  void PrintLine(absl::string_view line);
  // `text` must be escaped already, as JSON and tables are.
  void PrintRaw(absl::string_view text);

  void Note(absl::string_view message) { Tell("", message); }
  void Warn(absl::string_view message) { Tell("warning: ", message); }
  void Warn(const std::vector<std::string>& messages);
  void Error(const absl::Status& status) { Tell("error: ", status.message()); }

  // Options whose progress draws a bar, if standard error is a terminal. The next output removes it.
  CallOptions WithProgress(const std::string& label);

  // Reports how the command ended, and gives the exit status.
  int Finish(absl::Status status);

 private:
  void Tell(absl::string_view prefix, absl::string_view message);
  void DrawBar(const std::string& label, const Progress& progress);
  void ClearBar();

  Settings settings_;
  std::optional<Client> client_;
  std::string bar_;
};

}  // namespace keyreel
