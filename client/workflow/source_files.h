// The original files behind an upload.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/sdk/options.h"

namespace keyreel {

// SHA-256, in hex.
absl::StatusOr<std::string> DigestOfFile(const std::filesystem::path& path);

absl::StatusOr<std::vector<SourceFile>> ReadSourceFiles(const std::filesystem::path& main,
                                                        const std::vector<std::filesystem::path>& side_files);

// Writes the first to `path`, and the others beside it under their own names. Those never replace a different file.
absl::Status WriteSourceFiles(const std::vector<SourceFile>& files, const std::filesystem::path& path);

}  // namespace keyreel
