// The Luau module that maps clips' names to their Roblox IDs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"

namespace keyreel::roblox {

// What is at `path`, or nothing. Refuses a file that is not such a module, which writing would destroy.
absl::StatusOr<std::string> ReadModule(const std::filesystem::path& path);

// A name whose ID is 0 is left out. `about` goes in a comment. The text is valid Lua 5.1 too.
std::string ModuleText(const std::string& about, const std::map<std::string, int64_t>& ids);

}  // namespace keyreel::roblox
