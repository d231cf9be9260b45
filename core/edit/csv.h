// Tables as spreadsheets save them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel {

inline constexpr absl::string_view kCsvSeparators = ",;\t";

// A file's bytes as UTF-8: from that, Latin-1, or UTF-16 with a byte order mark. Excel's first line "sep=;" is emptied.
absl::StatusOr<std::string> CsvText(absl::string_view bytes);

// Quoted if it has to be, and never a formula to a spreadsheet.
std::string CsvCell(const std::string& text);

// It refers to `text`.
class CsvRows {
 public:
  CsvRows(absl::string_view text, char separator) : rest_(text), separator_(separator) {}

  bool done() const { return rest_.empty(); }
  // Where the last row started, from 1.
  size_t line() const { return row_line_; }

  // Without the empty cells at its end, so a blank row has none.
  absl::StatusOr<std::vector<std::string>> Next();

 private:
  absl::string_view UpToSeparator();
  absl::StatusOr<std::string> NextCell();

  absl::string_view rest_;
  char separator_;
  size_t line_ = 1;
  size_t row_line_ = 1;
};

}  // namespace keyreel
