#include "server/store/search_words.h"

#include <cstdint>
#include <cstdlib>
#include <memory>

#include <utf8proc.h>

#include "core/model/id.h"

namespace keyreel {
namespace {

// The rest of a longer word is ignored, in the index and in queries alike.
constexpr size_t kWordBytes = 32;

enum class Kind : uint8_t { kSeparator, kCapital, kLetter, kDigit, kUnspaced };

struct Character {
  Kind kind = Kind::kSeparator;
  std::string folded;
};

Kind KindOf(utf8proc_int32_t code) {
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT:
      return Kind::kCapital;
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LM:
      return Kind::kLetter;
    case UTF8PROC_CATEGORY_LO:
      // Thai is the first script in Unicode that is written without spaces.
      return code < 0x0E00 ? Kind::kLetter : Kind::kUnspaced;
    case UTF8PROC_CATEGORY_NL:
    case UTF8PROC_CATEGORY_SO:
      return Kind::kUnspaced;
    case UTF8PROC_CATEGORY_ND:
      return Kind::kDigit;
    default:
      return Kind::kSeparator;
  }
}

// Text that is not UTF-8 has none.
std::vector<Character> CharactersOf(absl::string_view text) {
  constexpr auto kOptions = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                                           UTF8PROC_STRIPMARK | UTF8PROC_IGNORE);
  utf8proc_uint8_t* plain = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                             static_cast<utf8proc_ssize_t>(text.size()), &plain, kOptions);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(plain, std::free);
  std::vector<Character> characters;
  for (utf8proc_ssize_t at = 0; at < size;) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(plain + at, size - at, &code);
    if (length <= 0) break;
    characters.push_back(
        {KindOf(code), NameKey({reinterpret_cast<const char*>(plain + at), static_cast<size_t>(length)})});
    at += length;
  }
  return characters;
}

bool StartsPart(const std::vector<Character>& characters, size_t index) {
  const Kind kind = characters[index].kind;
  const Kind before = index == 0 ? Kind::kSeparator : characters[index - 1].kind;
  if (kind == Kind::kSeparator || (kind == Kind::kLetter && before == Kind::kCapital)) return false;
  if (kind != before || kind == Kind::kUnspaced) return true;
  // The T of IKTarget.
  return kind == Kind::kCapital && index + 1 < characters.size() && characters[index + 1].kind == Kind::kLetter;
}

}  // namespace

std::vector<std::string> QueryWords(absl::string_view text) {
  std::vector<std::string> words(1);
  for (const Character& character : CharactersOf(text)) {
    if (character.kind == Kind::kSeparator) {
      words.emplace_back();
    } else if (words.back().size() < kWordBytes) {
      words.back() += character.folded;
    }
  }
  std::erase(words, "");
  return words;
}

void AddWordsFinding(absl::string_view phrase, std::set<std::string>& words) {
  const std::vector<Character> characters = CharactersOf(phrase);
  for (size_t start = 0; start < characters.size(); ++start) {
    if (!StartsPart(characters, start)) continue;
    std::string word;
    for (size_t end = start; end < characters.size() && word.size() < kWordBytes; ++end) {
      if (characters[end].kind != Kind::kSeparator) words.insert(word += characters[end].folded);
    }
  }
}

}  // namespace keyreel
