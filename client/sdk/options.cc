#include "keyreel/sdk/options.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/address.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/process.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr std::array<absl::string_view, 4> kSettings = {"server", "user", "cache_directory", "cache_size"};

absl::Status Apply(absl::string_view setting, absl::string_view value, ClientOptions& options) {
  if (setting == "server") {
    options.server = std::string(value);
    return ParseAddress(value).status();
  }
  if (setting == "user") {
    options.author = ToUtf8(value);
  } else if (setting == "cache_directory") {
    options.cache_directory = std::string(value);
  } else if (setting == "cache_size") {
    KEYREEL_ASSIGN_OR_RETURN(options.cache_bytes, ParseBytes(value));
  } else {
    return Invalid(Quoted(setting), " is not a setting. Use server, user, cache_directory or cache_size.");
  }
  return absl::OkStatus();
}

absl::Status ApplyLine(absl::string_view line, ClientOptions& options) {
  line = absl::StripAsciiWhitespace(line);
  if (line.empty() || line.front() == '#') return absl::OkStatus();
  const size_t equals = line.find('=');
  if (equals == absl::string_view::npos) return Invalid("write each line as NAME = VALUE, in UTF-8.");
  absl::string_view value = absl::StripAsciiWhitespace(line.substr(equals + 1));
  if (value.size() >= 2 && value.front() == '"' && value.back() == '"') value = value.substr(1, value.size() - 2);
  return Apply(absl::AsciiStrToLower(absl::StripAsciiWhitespace(line.substr(0, equals))), value, options);
}

absl::Status ApplyFile(const std::filesystem::path& path, ClientOptions& options) {
  if (std::error_code error; !std::filesystem::exists(path, error)) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const std::string saved, ReadWholeFile(path));
  const std::string text =
      absl::StrReplaceAll(absl::StripPrefix(saved, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}});
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat(path.string(), ":", ++number), ApplyLine(line, options)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ClientOptions> LoadClientOptions() {
  ClientOptions options{.author = ToUtf8(LoginName()), .cache_directory = UserCacheDirectory()};
  if (const std::filesystem::path directory = UserConfigDirectory(); !directory.empty()) {
    KEYREEL_RETURN_IF_ERROR(ApplyFile(directory / "config", options));
  }
  for (const absl::string_view setting : kSettings) {
    const std::string variable = "KEYREEL_" + absl::AsciiStrToUpper(setting);
    const std::string value = EnvironmentVariable(variable.c_str());
    if (!value.empty()) KEYREEL_RETURN_IF_ERROR(About(variable, Apply(setting, value, options)));
  }
  return options;
}

}  // namespace keyreel
