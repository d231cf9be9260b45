// Text that others must not see.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace keyreel {

// One line of standard input. On a terminal it asks with `prompt`, and does not show what is typed.
std::string ReadSecretLine(absl::string_view prompt);

// Writes a file whole, in a folder that only its owner may enter, and makes that if need be.
absl::Status WritePrivateFile(const std::filesystem::path& path, absl::string_view bytes);

}  // namespace keyreel
