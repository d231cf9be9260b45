#include "client/roblox/luau_module.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

constexpr absl::string_view kMark = "-- Written by keyreel roblox publish";

std::string Literal(absl::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\' || absl::ascii_iscntrl(character)) {
      absl::StrAppendFormat(&literal, "\\%03d", static_cast<int>(character));
    } else {
      literal += character;
    }
  }
  return literal + "\"";
}

int64_t IdAfter(const std::string& start, absl::string_view module) {
  const size_t at = module.find(start);
  if (at == absl::string_view::npos) return 0;
  module.remove_prefix(at + start.size());
  int64_t id = 0;
  return absl::SimpleAtoi(module.substr(0, module.find('"')), &id) ? id : 0;
}

}  // namespace

absl::StatusOr<std::string> ReadModule(const std::filesystem::path& path) {
  absl::StatusOr<std::string> text = ReadWholeFile(path);
  if (absl::IsNotFound(text.status())) return std::string();
  if (!text.ok() || text->empty() || absl::StrContains(*text, kMark)) return text;
  return Invalid(path.string(),
                 " was not written by keyreel roblox publish, so it is not replaced. Give another with -o.");
}

std::string ModuleText(const std::string& about, const std::map<std::string, int64_t>& ids, const std::string& last) {
  std::string text = absl::StrCat(kMark, ", which will overwrite any edit.\n-- ", Printable(about), "\nreturn {\n");
  for (const auto& [name, published] : ids) {
    const std::string start = absl::StrCat("[", Literal(name), "] = \"rbxassetid://");
    const int64_t id = published != 0 ? published : IdAfter(start, last);
    if (id > 0) absl::StrAppend(&text, "\t", start, id, "\",\n");
  }
  return text + "}\n";
}

}  // namespace keyreel::roblox
