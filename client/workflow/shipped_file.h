// One version as the file that a game gets.
#pragma once

#include <filesystem>
#include <string>

#include "core/formats/document.h"
#include "keyreel/v1/project.pb.h"

namespace keyreel {

// Writes the bundle to a passing `path`, whose extension picks the format and which no message names. A .keyreel file
// keeps it whole, and any other has a plain clip called `name`. With a `platform`, it is cooked by `presets`.
absl::Status WriteShippedFile(const std::filesystem::path& path, Bundle bundle, const std::string& name,
                              const v1::ProjectSettings& presets, const std::string& platform, Warnings& warnings);

}  // namespace keyreel
