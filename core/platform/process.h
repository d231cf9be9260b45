// This process: its user, terminal, environment and signals.
#pragma once

#include <filesystem>
#include <string>

#include "absl/time/time.h"

namespace keyreel {

// Empty if the variable is not set.
std::string EnvironmentVariable(const char* name);

std::string LoginName();

// Keyreel's own folders for this user. Empty if the user has no home.
std::filesystem::path UserCacheDirectory();
std::filesystem::path UserConfigDirectory();

// A path as a configuration file gives it: "~/" is this user's home, and another relative one starts at `folder`.
std::filesystem::path ConfiguredPath(const std::string& text, const std::filesystem::path& folder);

// The columns of the terminal that standard error goes to, or 0 if it goes elsewhere.
int ErrorTerminalWidth();

// Makes a write past the file size limit fail like one to a full disk, instead of killing the process.
void SurviveFileSizeLimit();

// Lets the process's other threads run before the calling one, where the system allows that.
void LowerThreadPriority();

// For a child, between fork and exec: it gets SIGTERM when its parent dies, where the system allows that.
void StopWithParent();

// Keeps the first SIGINT or SIGTERM for WaitForStopSignal, instead of dying of it.
void HoldStopSignals();

// Returns whether a held signal arrived within `timeout`.
bool WaitForStopSignal(absl::Duration timeout);

}  // namespace keyreel
