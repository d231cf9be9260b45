#include "core/formats/bvh/words.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/match.h"
#include "core/formats/bvh/numbers.h"
#include "core/model/text.h"

namespace keyreel::bvh {
namespace {

bool IsPunctuation(char c) { return c == '{' || c == '}' || c == ':'; }

// `text` starts with no blank.
absl::string_view FirstWord(absl::string_view text) {
  const size_t length =
      std::find_if(text.begin(), text.end(), [](char c) { return IsBlank(c) || IsPunctuation(c); }) - text.begin();
  return text.substr(0, std::max<size_t>(length, 1));
}

}  // namespace

absl::string_view Trim(absl::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

size_t FindOpeningBrace(absl::string_view text) {
  text = text.substr(0, Trim(text).data() + Trim(text).size() - text.data());
  for (size_t at = text.find('{'); at != absl::string_view::npos; at = text.find('{', at + 1)) {
    const absl::string_view word = FirstWord(Trim(text.substr(at + 1)));
    if (word.empty() || absl::EqualsIgnoreCase(word, "OFFSET") || absl::EqualsIgnoreCase(word, "CHANNELS")) return at;
  }
  return absl::string_view::npos;
}

absl::Status Words::SkipBlanks() {
  for (rest_ = Trim(rest_); rest_.empty();) {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<absl::string_view> next, lines_.Next());
    if (!next) break;
    rest_ = Trim(*next);
    if (absl::StartsWith(rest_, "#") || absl::StartsWith(rest_, "//")) rest_ = {};
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::string_view> Words::Peek() {
  KEYREEL_RETURN_IF_ERROR(SkipBlanks());
  return FirstWord(rest_);
}

absl::StatusOr<absl::string_view> Words::Next() {
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view word, Peek());
  rest_.remove_prefix(word.size());
  return word;
}

absl::StatusOr<bool> Words::Skip(absl::string_view word) {
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view found, Peek());
  if (!absl::EqualsIgnoreCase(found, word)) return false;
  rest_.remove_prefix(found.size());
  return true;
}

absl::Status Words::Expect(absl::string_view word) {
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view found, Next());
  return absl::EqualsIgnoreCase(found, word) ? absl::OkStatus() : Unexpected(Quoted(word), found);
}

absl::StatusOr<double> Words::Number(absl::string_view what) {
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view word, Next());
  if (const std::optional<double> number = ParseNumber(word)) return *number;
  return Unexpected(absl::StrCat("a finite number for ", what), word);
}

absl::StatusOr<uint64_t> Words::Count(absl::string_view what) {
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view word, Next());
  const double number = ParseNumber(word).value_or(-1);
  if (number >= 0 && number < 0x1p63 && number == std::floor(number)) return static_cast<uint64_t>(number);
  return Unexpected(absl::StrCat("the number of ", what), word);
}

absl::string_view Words::Name() {
  const absl::string_view name = rest_.substr(0, FindOpeningBrace(rest_));
  rest_.remove_prefix(name.size());
  return Trim(name);
}

absl::StatusOr<absl::string_view> Words::Row() {
  KEYREEL_RETURN_IF_ERROR(SkipBlanks());
  return std::exchange(rest_, {});
}

absl::Status Words::Unexpected(absl::string_view wanted, absl::string_view found) const {
  if (found.empty()) return Error("the file ends where ", wanted, " should be. Copy or export it again.");
  return Error("expected ", wanted, ", but found ", Quoted(found), ". Fix the line, or export the file again.");
}

}  // namespace keyreel::bvh
