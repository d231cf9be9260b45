#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/workflow/session.h"

namespace keyreel {

inline constexpr int kUsageExit = 2;

// What a command talks through: standard output for results, standard error for everything else, and the server.
// Whatever text it is given is shown, and never obeyed by the terminal.
class Console : public Session {
 public:
  struct Settings {
    bool json = false;
    std::string server;
  };

  explicit Console(Settings settings) : settings_(std::move(settings)) {}

  bool json() const { return settings_.json; }

  absl::StatusOr<ClientOptions> client_options() const override { return client_options(""); }
  // A server that is `given` wins over --server.
  absl::StatusOr<ClientOptions> client_options(const std::string& given) const;
  absl::StatusOr<Client> client() override;

  void PrintLine(absl::string_view line);
  // `text` must be escaped already, as JSON and tables are.
  void PrintRaw(absl::string_view text);

  void Note(absl::string_view message) override { Tell("", message); }
  void Warn(absl::string_view message) override { Tell("warning: ", message); }
  void Error(const absl::Status& status) { Tell("error: ", status.message()); }

  // Options whose progress draws a bar, if standard error is a terminal. The next output removes it.
  CallOptions WithProgress(const std::string& label) override;

  // How many of many are done: as a bar on a terminal, and elsewhere as a line at each tenth of a long run.
  void ShowCount(size_t done, size_t total);

  // Reports how the command ended, and gives the exit status.
  int Finish(absl::Status status);

 private:
  void Tell(absl::string_view prefix, absl::string_view message);
  void DrawBar(const std::string& label, const Progress& progress, const std::string& total);
  void ClearBar();

  Settings settings_;
  std::optional<Client> client_;
  std::string bar_;
};

}  // namespace keyreel
