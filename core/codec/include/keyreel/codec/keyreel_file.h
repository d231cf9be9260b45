// The .keyreel file: a bundle, bit for bit. Errors name the file.
#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Verifies every byte. A file from a newer release is UNIMPLEMENTED.
absl::StatusOr<Bundle> ReadKeyreelFile(const std::filesystem::path& path);

// The file appears whole or not at all. An invalid bundle is refused.
absl::Status WriteKeyreelFile(const std::filesystem::path& path, const Bundle& bundle);

}  // namespace keyreel
