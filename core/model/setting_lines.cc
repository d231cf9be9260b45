#include "core/model/setting_lines.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using Apply = absl::FunctionRef<absl::Status(absl::string_view, absl::string_view)>;

// Without its quotes, or a comment that starts after a blank.
absl::string_view ValueIn(absl::string_view text) {
  const absl::string_view value = absl::StripAsciiWhitespace(text);
  if (const size_t close = value.find('"', 1); absl::StartsWith(value, "\"") && close != absl::string_view::npos) {
    const absl::string_view rest = absl::StripLeadingAsciiWhitespace(value.substr(close + 1));
    if (rest.empty() || rest.front() == '#') return value.substr(1, close - 1);
  }
  return absl::StripAsciiWhitespace(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
}

absl::Status ReadLine(absl::string_view line, Apply apply) {
  line = absl::StripAsciiWhitespace(line);
  if (line.empty() || line.front() == '#') return absl::OkStatus();
  const size_t equals = line.find('=');
  if (equals == absl::string_view::npos || absl::StrContains(line, '\0'))
    return Invalid("write each line as NAME = VALUE, in UTF-8.");
  const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(line.substr(0, equals)));
  return apply(absl::StrReplaceAll(name, {{"-", "_"}}), ValueIn(line.substr(equals + 1)));
}

}  // namespace

absl::Status ReadSettingLines(absl::string_view file, absl::string_view text, Apply apply) {
  const std::string lines =
      absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}});
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat(file, ":", ++number), ReadLine(line, apply)));
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> ParseSwitch(absl::string_view text) {
  bool value = absl::EqualsIgnoreCase(text, "on");
  if (value || absl::EqualsIgnoreCase(text, "off") || absl::SimpleAtob(text, &value)) return value;
  return Invalid(Quoted(text), " is neither on nor off.");
}

}  // namespace keyreel
