#include "core/model/words.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {

std::string EnumWord(const google::protobuf::EnumDescriptor& type, int value) {
  const google::protobuf::EnumValueDescriptor* named = type.FindValueByNumber(value);
  if (named == nullptr) return absl::StrCat(value);
  // Each enum's first value is PREFIX_UNSPECIFIED.
  const absl::string_view prefix = absl::StripSuffix(type.value(0)->name(), "UNSPECIFIED");
  return absl::AsciiStrToLower(absl::StripPrefix(named->name(), prefix));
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
