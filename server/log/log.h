// The server's log: one JSON object to a line.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <variant>

#include "absl/strings/string_view.h"

namespace keyreel {

enum class LogLevel { kDebug, kInfo, kWarning, kError };
inline constexpr std::array kLogLevelNames = {"debug", "info", "warning", "error"};

// Until this is called, nothing is logged. Lines go to standard error from a thread of their own, and the oldest are
// dropped if that falls far behind, so that no call waits for the log.
void StartLog(LogLevel least);
// Writes what is waiting.
void StopLog();

bool Logs(LogLevel level);

using LogField = std::pair<const char*, std::variant<absl::string_view, int64_t>>;

// Each line also has "time", "level" and "event".
void Log(LogLevel level, const char* event, std::initializer_list<LogField> fields = {});

}  // namespace keyreel
