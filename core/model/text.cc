#include "core/model/text.h"

#include <utf8proc.h>

#include "absl/strings/str_format.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// Reads the first character of `text`. Returns its length in bytes, or 0 if it is not UTF-8.
size_t FirstCharacter(absl::string_view text, utf8proc_int32_t& character) {
  const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                   static_cast<utf8proc_ssize_t>(text.size()), &character);
  return length < 0 ? 0 : length;
}

bool SteersTerminal(utf8proc_int32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

bool IsUtf8(absl::string_view text) {
  utf8proc_int32_t character = 0;
  while (!text.empty()) {
    const size_t length = FirstCharacter(text, character);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string ToUtf8(absl::string_view text) {
  if (IsUtf8(text)) return std::string(text);
  std::string result;
  for (const char signed_byte : text) {
    const auto byte = static_cast<unsigned char>(signed_byte);
    if (byte >= 0x80) result.push_back(static_cast<char>(0xC0 | byte >> 6));
    result.push_back(static_cast<char>(byte >= 0x80 ? 0x80 | (byte & 0x3F) : byte));
  }
  return result;
}

std::string Printable(absl::string_view text) {
  std::string result;
  utf8proc_int32_t character = 0;
  while (!text.empty()) {
    const size_t length = FirstCharacter(text, character);
    if (length == 0 || (length == 1 && SteersTerminal(character))) {
      absl::StrAppendFormat(&result, "\\x%02x", static_cast<unsigned char>(text.front()));
    } else if (SteersTerminal(character)) {
      absl::StrAppendFormat(&result, "\\u%04x", character);
    } else {
      result.append(text.data(), length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

size_t DisplayWidth(absl::string_view text) {
  size_t width = 0;
  utf8proc_int32_t character = 0;
  while (!text.empty()) {
    const size_t length = FirstCharacter(text, character);
    width += length == 0 ? 1 : utf8proc_charwidth(character);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return width;
}

std::string Shortened(absl::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return absl::StrCat(text.substr(0, bytes), "...");
}

std::string Quoted(absl::string_view text) { return absl::StrCat("\"", Printable(Shortened(text, 120)), "\""); }

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, bytes == 1 ? " byte" : " bytes");
  auto amount = static_cast<double>(bytes);
  const char* unit = "";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    amount /= 1024;
    unit = larger;
    if (amount < 1024) break;
  }
  return absl::StrFormat("%.*f %s", amount < 100 && amount != static_cast<int>(amount) ? 1 : 0, amount, unit);
}

absl::Status ValidateLabel(absl::string_view what, absl::string_view name) {
  if (name.empty()) return Invalid("a ", what, " has no name. Give it one.");
  if (name.size() > kMaxNameBytes) {
    return Invalid("the name of ", what, " ", Quoted(name), " is over ", kMaxNameBytes, " bytes long. Shorten it.");
  }
  if (!IsUtf8(name)) return Invalid("the name of ", what, " ", Quoted(name), " is not UTF-8 text. Rename it.");
  return absl::OkStatus();
}

absl::Status CheckCount(uint64_t count, uint64_t limit, absl::string_view things) {
  if (count <= limit) return absl::OkStatus();
  return Invalid("there are ", count, " ", things, ", and the limit is ", limit, ". Split or reduce the content.");
}

absl::Status CheckSize(uint64_t bytes, uint64_t limit, absl::string_view thing) {
  if (bytes <= limit) return absl::OkStatus();
  return Invalid(thing, " takes ", FormatBytes(bytes), ", and the limit is ", FormatBytes(limit),
                 ". Split or reduce it.");
}

}  // namespace keyreel
