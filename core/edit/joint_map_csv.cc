#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/edit/joint_links.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/retarget.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr absl::string_view kSeparators = ",;\t";
// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first.
constexpr absl::string_view kFormulaStarts = "=+-@\t\r";
constexpr std::array<std::pair<absl::string_view, std::string JointPair::*>, 3> kColumns = {
    {{"part", &JointPair::part}, {"source", &JointPair::source}, {"target", &JointPair::target}}};
constexpr size_t kMostColumns = 16384;
constexpr size_t kMostRows = 2 * kMaxJoints + humanoid::kParts;

// Apostrophes before it count too, so that one can always be taken off again.
bool LooksLikeFormula(absl::string_view text) {
  const size_t start = text.find_first_not_of("' ");
  return start != absl::string_view::npos && absl::StrContains(kFormulaStarts, text[start]);
}

std::string Cell(const std::string& text) {
  std::string safe = LooksLikeFormula(text) ? "'" + text : text;
  if (safe.find_first_of(",;\t\"\r\n") == std::string::npos && absl::StripAsciiWhitespace(safe) == safe) return safe;
  return absl::StrCat("\"", absl::StrReplaceAll(safe, {{"\"", "\"\""}}), "\"");
}

class Rows {
 public:
  explicit Rows(absl::string_view text) : rest_(text) {
    // Excel's own way to name the separator.
    if (absl::StartsWithIgnoreCase(rest_, "sep=") && rest_.size() > 4 && absl::StrContains(kSeparators, rest_[4])) {
      rest_.remove_prefix(4);
    }
    if (const size_t at = rest_.find_first_of(kSeparators); at != absl::string_view::npos) separator_ = rest_[at];
  }

  bool done() const { return rest_.empty(); }
  // Where the last row started.
  std::string place() const { return absl::StrCat("line ", row_line_); }

  absl::StatusOr<std::vector<std::string>> Next() {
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
    return cells;
  }

 private:
  absl::string_view UpToSeparator() {
    const std::array ends = {separator_, '\r', '\n'};
    const absl::string_view text = rest_.substr(0, rest_.find_first_of({ends.data(), ends.size()}));
    rest_.remove_prefix(text.size());
    return absl::StripAsciiWhitespace(text);
  }

  absl::StatusOr<std::string> NextCell() {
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

  absl::string_view rest_;
  char separator_ = ',';
  size_t line_ = 1;
  size_t row_line_ = 1;
};

// What each column holds. Null for one of the user's own.
using Header = std::vector<std::string JointPair::*>;

absl::StatusOr<Header> ReadHeader(const std::vector<std::string>& cells) {
  Header header(cells.size());
  for (const auto& [name, member] : kColumns) {
    size_t count = 0;
    for (size_t column = 0; column < cells.size(); ++column) {
      if (!absl::EqualsIgnoreCase(cells[column], name)) continue;
      header[column] = member;
      ++count;
    }
    if (count > 1 || (count == 0 && member != &JointPair::part)) {
      return Invalid("the first row has ", count, " columns named ", name, ". Start with the row part,source,target.");
    }
  }
  return header;
}

absl::Status ReadRow(std::vector<std::string> cells, Header& header, JointMap& map) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (cells.empty()) return absl::OkStatus();
  if (header.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(header, ReadHeader(cells));
    return absl::OkStatus();
  }
  if (cells.size() > header.size()) {
    return Invalid("it has ", cells.size(), " cells, but the first row names ", header.size(),
                   " columns. Put a name that holds the separator in quotation marks.");
  }
  KEYREEL_RETURN_IF_ERROR(CheckCount(map.size() + 1, kMostRows, "rows"));
  JointPair pair;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (header[column] != nullptr) pair.*header[column] = std::move(cells[column]);
  }
  KEYREEL_RETURN_IF_ERROR(CheckSize(pair.part.size(), kMaxNameBytes, "the part's name"));
  KEYREEL_RETURN_IF_ERROR(humanoid::FindPart(pair.part).status());
  if (pair != JointPair()) map.push_back(std::move(pair));
  return absl::OkStatus();
}

}  // namespace

std::string FormatJointMap(const JointMap& map) {
  std::string csv = "part,source,target\n";
  for (const JointPair& pair : map) {
    absl::StrAppend(&csv, Cell(pair.part), ",", Cell(pair.source), ",", Cell(pair.target), "\n");
  }
  // Without the mark, Excel takes the file for one in the local code page.
  return absl::c_all_of(csv, absl::ascii_isascii) ? csv : absl::StrCat(kByteOrderMark, csv);
}

absl::StatusOr<JointMap> ParseJointMap(absl::string_view csv) {
  if (absl::StartsWith(csv, "\xFF\xFE") || absl::StartsWith(csv, "\xFE\xFF") || absl::StartsWith(csv, "PK\x03\x04")) {
    return Invalid("it is a workbook or UTF-16 text. Save it as CSV in UTF-8.");
  }
  const std::string text = ToUtf8(absl::StripPrefix(csv, kByteOrderMark));
  Header header;
  JointMap map;
  for (Rows rows(text); !rows.done();) {
    absl::StatusOr<std::vector<std::string>> cells = rows.Next();
    const absl::Status status = cells.ok() ? ReadRow(*std::move(cells), header, map) : cells.status();
    if (!status.ok()) return About(rows.place(), status);
  }
  if (header.empty()) return Invalid("it is empty. Start with the row part,source,target.");
  return map;
}

}  // namespace keyreel
