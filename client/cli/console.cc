#include "client/cli/console.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"
#include "core/model/address.h"
#include "core/model/text.h"
#include "core/platform/process.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

int ExitStatus(const absl::Status& status) {
  if (status.ok()) return 0;
  if (IsUsageError(status)) return kUsageExit;
  if (absl::IsAborted(status) || absl::IsAlreadyExists(status)) return 3;
  return absl::IsNotFound(status) ? 4 : 1;
}

}  // namespace

absl::StatusOr<ClientOptions> Console::client_options(const std::string& given) const {
  const std::string& server = given.empty() ? settings_.server : given;
  if (const auto address = ParseAddresses(server); !server.empty() && !address.ok())
    return UsageError(address.status().message());
  return LoadClientOptions(server);
}

absl::StatusOr<Client> Console::client() {
  if (!client_) {
    KEYREEL_ASSIGN_OR_RETURN(ClientOptions options, client_options());
    client_.emplace(std::move(options));
  }
  return *client_;
}

void Console::PrintLine(absl::string_view line) { PrintRaw(Printable(line) + "\n"); }

void Console::PrintRaw(absl::string_view text) {
  ClearBar();
  std::cout << text << std::flush;
}

void Console::Tell(absl::string_view prefix, absl::string_view message) {
  ClearBar();
  std::cerr << absl::StrCat(prefix, Printable(message), "\n");
}

CallOptions Console::WithProgress(const std::string& label) {
  if (ErrorTerminalWidth() == 0) return {};
  return {
      .progress = [this, label](const Progress& progress) { DrawBar(label, progress, FormatBytes(progress.total)); }};
}

void Console::ShowCount(size_t done, size_t total) {
  constexpr size_t kLongRun = 20;
  if (ErrorTerminalWidth() > 0) return DrawBar(absl::StrCat(done, " done"), {done, total}, absl::StrCat(total));
  if (total >= kLongRun && 10 * done / total > 10 * (done - 1) / total)
    Note(absl::StrCat(done, " of ", total, " done."));
}

void Console::DrawBar(const std::string& label, const Progress& progress, const std::string& total) {
  const double share =
      progress.total == 0 ? 1 : static_cast<double>(progress.done) / static_cast<double>(progress.total);
  const std::string figures = absl::StrFormat("] %3.0f%% of %s", 100 * share, total);
  // A line that wrapped could not be drawn over.
  const int room = ErrorTerminalWidth() - static_cast<int>(figures.size()) - 6;
  if (room < 10) return;
  const int cells = std::min(room / 2, 30);
  std::string fill(static_cast<size_t>(share * cells), '#');
  fill.resize(cells, ' ');
  const std::string bar = absl::StrCat(Shortened(Printable(label), room - cells), " [", fill, figures);
  if (bar != bar_) std::cerr << absl::StrCat("\r", bar, "\x1b[K");
  bar_ = bar;
}

void Console::ClearBar() {
  if (!std::exchange(bar_, {}).empty()) std::cerr << "\r\x1b[K";
}

int Console::Finish(absl::Status status) {
  ClearBar();
  if (status.ok() && !std::cout.flush()) {
    status = absl::ResourceExhaustedError("the result could not be written to standard output. Is the disk full?");
  }
  if (!status.ok()) Error(status);
  return ExitStatus(status);
}

}  // namespace keyreel
