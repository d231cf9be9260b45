#include "client/cli/lists.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {

void PageFlags::Define(Flags& flags) {
  flags.Count("-n,--limit", limit,
              usual == 0 ? "At most this many (default all)"
                         : absl::StrCat("At most this many (default ", usual, "; 0 for all)"));
  flags.Text("--page-token", "TOKEN", token, "Go on from where --limit stopped");
}

void PrintPage(Console& console, const char* field, const Json& items, const std::string& next_page_token,
               const Table& table) {
  if (console.json()) {
    PrintJson(console, {{field, items}, {"next_page_token", next_page_token}});
    return;
  }
  if (!items.empty()) console.PrintRaw(table.Render());
  if (!next_page_token.empty()) console.Note("There is more: add --page-token=" + next_page_token);
}

Json ListToJson(const std::vector<v1::VersionInfo>& infos) {
  Json json = Json::array();
  for (const v1::VersionInfo& info : infos) json.push_back(ToJson(info));
  return json;
}

std::string LengthCell(const v1::VersionInfo& info) {
  return info.type() == v1::ASSET_TYPE_CLIP || info.duration() > 0 ? FormatSeconds(info.duration()) : "";
}

std::string FirstLine(const std::string& text) {
  return Shortened(text, std::min<size_t>(text.find_first_of("\r\n"), 200));
}

std::string TypeWord(v1::AssetType type) { return absl::StrReplaceAll(EnumWord(type), {{"_", "-"}}); }

absl::StatusOr<v1::AssetType> ParseType(const std::string& word, v1::AssetType first) {
  if (word.empty() && first == v1::ASSET_TYPE_UNSPECIFIED) return first;
  std::string known;
  for (int number = std::max<int>(first, 1); number <= v1::AssetType_MAX; ++number) {
    const auto type = static_cast<v1::AssetType>(number);
    if (absl::EqualsIgnoreCase(absl::StrReplaceAll(word, {{"_", "-"}}), TypeWord(type))) return type;
    absl::StrAppend(&known, known.empty() ? "" : ", ", TypeWord(type));
  }
  return UsageError(absl::StrCat(Quoted(word), " is not a type. Give one of ", known, "."));
}

void DefineSeconds(Flags& flags, const std::string& name, std::optional<double>& seconds, const std::string& help) {
  flags.Callback("Options", name, "SECONDS", help, [&seconds](const std::string& text) {
    return absl::SimpleAtod(absl::StripSuffix(text, "s"), &seconds.emplace()) && std::isfinite(*seconds) &&
                   *seconds >= 0
               ? absl::OkStatus()
               : Invalid(Quoted(text), " is not a number of seconds from 0");
  });
}

}  // namespace keyreel
