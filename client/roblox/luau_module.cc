#include "client/roblox/luau_module.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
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

}  // namespace

absl::StatusOr<std::string> ReadModule(const std::filesystem::path& path) {
  absl::StatusOr<std::string> text = ReadWholeFile(path);
  if (absl::IsNotFound(text.status())) return std::string();
  if (!text.ok() || text->empty() || absl::StrContains(*text, kMark)) return text;
  return Invalid(path.string(),
                 " was not written by keyreel roblox publish, so it is not replaced. Give another with -o.");
}

std::string ModuleText(const std::string& about, const std::map<std::string, int64_t>& ids) {
  std::string text = absl::StrCat(kMark, ", which will overwrite any edit.\n-- ", Printable(about), "\nreturn {\n");
  for (const auto& [name, id] : ids) {
    if (id > 0) absl::StrAppend(&text, "\t[", Literal(name), "] = \"rbxassetid://", id, "\",\n");
  }
  return text + "}\n";
}

}  // namespace keyreel::roblox
