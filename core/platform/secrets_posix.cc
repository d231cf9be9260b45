#include <iostream>

#include <termios.h>
#include <unistd.h>

#include "core/platform/file.h"
#include "core/platform/secrets.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

absl::Status Restrict(const fs::path& path, fs::perms allowed) {
  std::error_code error;
  fs::permissions(path, allowed, error);
  return error ? absl::PermissionDeniedError(absl::StrCat(path.string(), ": ", error.message(), "."))
               : absl::OkStatus();
}

}  // namespace

std::string ReadSecretLine(absl::string_view prompt) {
  termios shown{};
  const bool terminal = tcgetattr(STDIN_FILENO, &shown) == 0;
  if (terminal) {
    termios hidden = shown;
    hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
    tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    std::cerr << prompt;
  }
  std::string line;
  std::getline(std::cin, line);
  if (terminal) tcsetattr(STDIN_FILENO, TCSANOW, &shown);
  return line;
}

absl::Status WritePrivateFile(const fs::path& path, absl::string_view bytes) {
  KEYREEL_RETURN_IF_ERROR(CreatePrivateDirectories(path.parent_path()));
  KEYREEL_RETURN_IF_ERROR(Restrict(path.parent_path(), fs::perms::owner_all));
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  KEYREEL_RETURN_IF_ERROR(file->Write(bytes));
  KEYREEL_RETURN_IF_ERROR(file->Commit());
  return Restrict(path, fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace keyreel
