#include "core/edit/csv.h"

#include <array>
#include <string_view>

#include <utf8proc.h>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first.
constexpr absl::string_view kFormulaStarts = "=+-@\t\r";
constexpr size_t kMostColumns = 16384;

// Apostrophes before it count too, so that one can always be taken off again.
bool LooksLikeFormula(absl::string_view text) {
  const size_t start = text.find_first_not_of("' ");
  return start != absl::string_view::npos && absl::StrContains(kFormulaStarts, text[start]);
}

void Append(int point, std::string& text) {
  std::array<utf8proc_uint8_t, 4> encoded{};
  const utf8proc_ssize_t length = utf8proc_encode_char(point, encoded.data());
  text.append(encoded.begin(), encoded.begin() + length);
}

// Excel's "Unicode Text". `bytes` starts with the byte order mark.
absl::StatusOr<std::string> FromUtf16(absl::string_view bytes) {
  if (bytes.size() % 2 != 0) return Invalid("it is UTF-16 text that is cut short. Save it as CSV in UTF-8.");
  const size_t high = bytes.front() == '\xFE' ? 0 : 1;
  const auto unit = [&](size_t at) {
    return static_cast<unsigned char>(bytes[at + high]) * 256 + static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  std::string text;
  for (size_t at = 2; at < bytes.size(); at += 2) {
    int point = unit(at);
    if (point / 0x400 == 0xD800 / 0x400 && at + 2 < bytes.size() && unit(at + 2) / 0x400 == 0xDC00 / 0x400) {
      at += 2;
      point = 0x10000 + (point - 0xD800) * 0x400 + (unit(at) - 0xDC00);
    }
    if (!utf8proc_codepoint_valid(point)) return Invalid("it is damaged UTF-16 text. Save it as CSV in UTF-8.");
    Append(point, text);
  }
  return text;
}

// What is not UTF-8 is most likely from Excel on Windows, whose code page has punctuation where Latin-1 has controls.
std::string FromNarrow(absl::string_view bytes) {
  if (IsUtf8(bytes)) return std::string(bytes);
  constexpr std::u16string_view kWindows1252 = u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  std::string text;
  for (const char byte : bytes) {
    const int point = static_cast<unsigned char>(byte);
    Append(point >= 0x80 && point < 0xA0 ? kWindows1252[point - 0x80] : point, text);
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> CsvText(absl::string_view bytes) {
  if (absl::StartsWith(bytes, "PK\x03\x04") || absl::StartsWith(bytes, "\xD0\xCF\x11\xE0"))
    return Invalid("it is a workbook. Save it as CSV in UTF-8.");
  const bool wide = absl::StartsWith(bytes, "\xFF\xFE") || absl::StartsWith(bytes, "\xFE\xFF");
  KEYREEL_ASSIGN_OR_RETURN(std::string text,
                           wide ? FromUtf16(bytes) : FromNarrow(absl::StripPrefix(bytes, "\xEF\xBB\xBF")));
  if (absl::StartsWithIgnoreCase(text, "sep=") && text.size() > 4 && absl::StrContains(kCsvSeparators, text[4]))
    text.erase(0, 4);
  return text;
}

std::string CsvCell(const std::string& text) {
  std::string safe = LooksLikeFormula(text) ? "'" + text : text;
  if (safe.find_first_of(",;\t\"\r\n") == std::string::npos && absl::StripAsciiWhitespace(safe) == safe) return safe;
  return absl::StrCat("\"", absl::StrReplaceAll(safe, {{"\"", "\"\""}}), "\"");
}

absl::StatusOr<std::vector<std::string>> CsvRows::Next() {
  row_line_ = line_;
  std::vector<std::string> cells;
  do {
    KEYREEL_RETURN_IF_ERROR(CheckCount(cells.size() + 1, kMostColumns, "columns"));
    KEYREEL_ASSIGN_OR_RETURN(cells.emplace_back(), NextCell());
    if (absl::StartsWith(cells.back(), "'") && LooksLikeFormula(cells.back())) cells.back().erase(0, 1);
  } while (absl::ConsumePrefix(&rest_, {&separator_, 1}));
  absl::ConsumePrefix(&rest_, "\r");
  absl::ConsumePrefix(&rest_, "\n");
  ++line_;
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

absl::string_view CsvRows::UpToSeparator() {
  const std::array ends = {separator_, '\r', '\n'};
  const absl::string_view text = rest_.substr(0, rest_.find_first_of({ends.data(), ends.size()}));
  rest_.remove_prefix(text.size());
  return absl::StripAsciiWhitespace(text);
}

absl::StatusOr<std::string> CsvRows::NextCell() {
  while (absl::ConsumePrefix(&rest_, " ")) {
  }
  if (!absl::ConsumePrefix(&rest_, "\"")) return std::string(UpToSeparator());
  std::string cell;
  while (true) {
    const size_t quote = rest_.find('"');
    if (quote == absl::string_view::npos) return Invalid("a quotation mark is never closed. Close it, or remove it.");
    cell.append(rest_.data(), quote);
    rest_.remove_prefix(quote + 1);
    if (!absl::ConsumePrefix(&rest_, "\"")) break;
    cell += '"';
  }
  line_ += absl::c_count(cell, '\n');
  if (!UpToSeparator().empty()) return Invalid("text follows a closing quotation mark. Double any within a name.");
  return cell;
}

}  // namespace keyreel
