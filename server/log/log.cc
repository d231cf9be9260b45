#include "server/log/log.h"

#include <atomic>
#include <string>

#include <nlohmann/json.hpp>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "absl/time/clock.h"

namespace keyreel {
namespace {

constexpr int kOff = kLogLevelNames.size();

std::atomic<int> least_level = kOff;

}  // namespace

void StartLog(LogLevel least) {
  spdlog::set_default_logger(spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("keyreel"));
  spdlog::set_pattern("%v");
  least_level = static_cast<int>(least);
}

void StopLog() {
  least_level = kOff;
  spdlog::shutdown();
}

bool Logs(LogLevel level) { return static_cast<int>(level) >= least_level; }

void Log(LogLevel level, const char* event, std::initializer_list<LogField> fields) {
  if (!Logs(level)) return;
  nlohmann::ordered_json line = {{"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
                                 {"level", kLogLevelNames[static_cast<size_t>(level)]},
                                 {"event", event}};
  for (const auto& [name, value] : fields) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
      line[name] = *number;
    } else if (const absl::string_view text = std::get<absl::string_view>(value); !text.empty()) {
      line[name] = std::string(text);
    }
  }
  // As ASCII, so that a terminal obeys nothing in it.
  const std::string text = line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  spdlog::default_logger_raw()->log(spdlog::level::info, spdlog::string_view_t(text));
}

}  // namespace keyreel
