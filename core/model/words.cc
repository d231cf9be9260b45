#include "core/model/words.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {
namespace {

constexpr size_t kComparedBytes = 128;

size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t at = 0; at < b.size(); ++at) {
      const size_t replaced = std::exchange(diagonal, row[at + 1]) + (letter == b[at] ? 0 : 1);
      row[at + 1] = std::min({replaced, row[at] + 1, row[at + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string EnumWord(const google::protobuf::EnumDescriptor& type, int value) {
  const google::protobuf::EnumValueDescriptor* named = type.FindValueByNumber(value);
  if (named == nullptr) return absl::StrCat(value);
  // Each enum's first value is PREFIX_UNSPECIFIED.
  const absl::string_view prefix = absl::StripSuffix(type.value(0)->name(), "UNSPECIFIED");
  return absl::AsciiStrToLower(absl::StripPrefix(named->name(), prefix));
}

std::string TypeWords(v1::AssetType type) {
  const std::string words = absl::StrReplaceAll(EnumWord(type), {{"_1d", " 1D"}, {"_2d", " 2D"}, {"_", " "}});
  return absl::StrCat(words.find_first_of("aeiou") == 0 ? "an " : "a ", words);
}

std::string Nearest(absl::string_view text, absl::Span<const std::string> known) {
  const std::string wanted = absl::AsciiStrToLower(text.substr(0, kComparedBytes));
  const std::string* nearest = nullptr;
  size_t least = SIZE_MAX;
  for (const std::string& name : known) {
    const std::string lower = absl::AsciiStrToLower(name.substr(0, kComparedBytes));
    // A few letters of a long name are a better guess than a short name that is a few slips away.
    const bool within = wanted.size() >= 3 && absl::StrContains(lower, wanted);
    const size_t distance =
        within ? 2 * kComparedBytes + lower.size() : 2 * kComparedBytes * EditDistance(wanted, lower);
    if (distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  return nearest == nullptr ? "" : *nearest;
}

std::string Counted(uint64_t count, absl::string_view thing) {
  return absl::StrCat(count, " ", thing, count == 1 ? "" : "s");
}

std::string FormatSpan(absl::Duration span) {
  const double seconds = std::max(absl::ToDoubleSeconds(span), 0.0);
  for (const auto& [length, unit] : {std::pair(86400, "day"), {3600, "hour"}, {60, "minute"}}) {
    if (seconds >= length * 0.99) return Counted(std::llround(seconds / length), unit);
  }
  return Counted(std::llround(seconds), "second");
}

absl::StatusOr<uint64_t> ParseBytes(absl::string_view text) {
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  absl::string_view number = lower;
  if (!absl::ConsumeSuffix(&number, "ib")) absl::ConsumeSuffix(&number, "b");
  const size_t unit = number.empty() ? absl::string_view::npos : absl::string_view("kmgt").find(number.back());
  if (unit != absl::string_view::npos) number.remove_suffix(1);
  double bytes = 0;
  const bool parsed = absl::SimpleAtod(number, &bytes);
  if (unit != absl::string_view::npos) bytes *= std::pow(1024, unit + 1);
  if (!parsed || !(bytes >= 0 && bytes < 1e18))
    return Invalid(Quoted(text), " is not a size. Give one such as 500MiB or 2GiB.");
  return static_cast<uint64_t>(bytes);
}

}  // namespace keyreel
