// What the commands that print lists share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/table.h"

namespace keyreel {

// --limit and --page-token.
struct PageFlags {
  // The limit if none is given. 0 is all.
  uint32_t usual = 0;
  std::optional<uint32_t> limit;
  std::string token;

  void Define(Flags& flags);
  ListOptions options() const { return {.limit = limit.value_or(usual), .page_token = token}; }
};

// Prints `items` as the JSON field `field`, or else the table that shows them, and how to get more.
void PrintPage(Console& console, const char* field, const Json& items, const std::string& next_page_token,
               const Table& table);

Json ListToJson(const std::vector<v1::VersionInfo>& infos);

// Cells: a length, for what has one, and the start of a text.
std::string LengthCell(const v1::VersionInfo& info);
std::string FirstLine(const std::string& text);

// As it is typed, such as blend-space-1d.
std::string TypeWord(v1::AssetType type);

// A type from `first` on. Without `first`, an empty word is any type.
absl::StatusOr<v1::AssetType> ParseType(const std::string& word, v1::AssetType first = v1::ASSET_TYPE_UNSPECIFIED);

// A flag whose value is a number of seconds from 0, such as 1.5 or 1.5s.
void DefineSeconds(Flags& flags, const std::string& name, std::optional<double>& seconds, const std::string& help);

}  // namespace keyreel
