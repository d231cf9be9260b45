// The paths of source files, as a version records them and as this machine has them. `root` is
// ClientOptions::source_root, and may be empty.
#pragma once

#include <filesystem>
#include <string>

#include "client/workflow/session.h"

namespace keyreel {

// Empty if there is none, or the configuration cannot be read.
std::filesystem::path SourceRoot(const Session& session);

// From `root`, with forward slashes, if the file is under it. Otherwise its full path.
std::string RecordedPath(const std::filesystem::path& root, const std::string& file);

// Where the file with that recorded path should be.
std::string LocalPath(const std::filesystem::path& root, const std::string& recorded);

// For the value of an option such as `skeleton`, which may have been typed or recorded: the file under `root`, if it is
// only there.
std::string FindSource(const std::filesystem::path& root, const std::string& text);

}  // namespace keyreel
