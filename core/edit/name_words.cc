#include "core/edit/name_words.h"

#include <array>
#include <utility>

#include "absl/strings/ascii.h"

namespace keyreel {
namespace {

constexpr std::array<std::pair<absl::string_view, absl::string_view>, 7> kSides = {
    {{"Left", "Right"}, {"left", "right"}, {"LEFT", "RIGHT"}, {"L", "R"}, {"l", "r"}, {"Lf", "Rt"}, {"lf", "rt"}}};

bool IsInWord(char letter) { return absl::ascii_isalnum(letter) || !absl::ascii_isascii(letter); }

bool StartsWord(absl::string_view name, size_t at) {
  if (absl::ascii_isdigit(name[at]) != absl::ascii_isdigit(name[at - 1])) return true;
  if (!absl::ascii_isupper(name[at])) return false;
  return !absl::ascii_isupper(name[at - 1]) || (at + 1 < name.size() && absl::ascii_islower(name[at + 1]));
}

}  // namespace

std::vector<absl::string_view> SplitWords(absl::string_view name) {
  std::vector<absl::string_view> words;
  for (size_t start = 0, end = 0; start < name.size(); start = end) {
    end = start + 1;
    if (!IsInWord(name[start])) continue;
    while (end < name.size() && IsInWord(name[end]) && !StartsWord(name, end)) ++end;
    words.push_back(name.substr(start, end - start));
  }
  return words;
}

std::optional<std::string> OtherSide(absl::string_view name) {
  std::string other;
  const char* copied = name.data();
  for (const absl::string_view word : SplitWords(name)) {
    for (const auto& [left, right] : kSides) {
      if (word != left && word != right) continue;
      const absl::string_view swapped = word == left ? right : left;
      other.append(copied, word.data()).append(swapped.data(), swapped.size());
      copied = word.data() + word.size();
    }
  }
  if (copied == name.data()) return std::nullopt;
  return other.append(copied, name.data() + name.size());
}

}  // namespace keyreel
