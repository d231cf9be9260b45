#include "core/formats/cut_list.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/edit/csv.h"
#include "core/formats/document.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr size_t kMostRows = 100000;
constexpr size_t kMostTitleRows = 50;
constexpr size_t kNoColumn = SIZE_MAX;
// The headings of the name, the start and the end. An earlier one wins where a sheet has two.
constexpr std::array<absl::string_view, 3> kHeadings = {"name clip cut animation anim action move shot",
                                                        "start in first from begin starttime intime timein",
                                                        "end out last to stop endtime outtime timeout"};

// A spreadsheet pads and groups with spaces that do not break.
std::string WithPlainSpaces(absl::string_view text) {
  return std::string(absl::StripAsciiWhitespace(absl::StrReplaceAll(text, {{"\u00A0", " "}, {"\u202F", " "}})));
}

// "start" for "Start Frame", "frame_start" and "TC Start".
std::string HeadingWord(const std::string& cell) {
  std::string word = absl::AsciiStrToLower(cell);
  std::erase_if(word, [](char letter) { return !absl::ascii_isalpha(letter); });
  for (const absl::string_view filler : {"timecode", "frames", "frame", "tc", "clip", "cut", "animation", "anim",
                                         "move", "shot", "action", "source", "src", "mark"}) {
    if (word != filler && word != "animation")
      word = std::string(absl::StripSuffix(absl::StripPrefix(word, filler), filler));
  }
  return word;
}

struct Layout {
  char separator = ',';
  // Of the name, the start and the end.
  std::array<size_t, 3> columns = {0, 1, 2};
  // The rows before the first cut.
  size_t skipped = 0;
  size_t width = 3;
  size_t take = kNoColumn;
  bool headed_time = false;
};

size_t FindColumn(const std::vector<std::string>& words, absl::string_view headings) {
  for (const absl::string_view heading : absl::StrSplit(headings, ' ')) {
    if (const auto found = absl::c_find(words, heading); found != words.end()) return found - words.begin();
  }
  return kNoColumn;
}

bool LooksLikeFrame(absl::string_view cell) {
  cell = absl::StripPrefix(cell, "-");
  // Drop-frame timecode between commas falls apart at its semicolons.
  return !cell.empty() && absl::ascii_isdigit(cell.front()) &&
         !(absl::StrContains(cell, ':') && absl::StrContains(cell, ','));
}

std::optional<Layout> FindHeadings(absl::string_view text, char separator) {
  CsvRows rows(text, separator);
  for (size_t row = 1; row <= kMostTitleRows && !rows.done(); ++row) {
    absl::StatusOr<std::vector<std::string>> cells = rows.Next();
    if (!cells.ok()) break;
    for (std::string& cell : *cells) cell = HeadingWord(cell);
    Layout layout{.separator = separator, .skipped = row, .width = cells->size()};
    layout.take = FindColumn(*cells, "take takename");
    for (size_t which = 0; which < kHeadings.size(); ++which)
      layout.columns[which] = FindColumn(*cells, kHeadings[which]);
    if (absl::c_count(layout.columns, kNoColumn) > 0) continue;
    layout.headed_time =
        absl::c_any_of(layout.columns, [&](size_t it) { return absl::StrContains((*cells)[it], "time"); });
    return layout;
  }
  return std::nullopt;
}

absl::StatusOr<Layout> FindLayout(absl::string_view text) {
  for (const char separator : kCsvSeparators) {
    if (const std::optional<Layout> layout = FindHeadings(text, separator)) return *layout;
  }
  for (const char separator : {'\t', ';', ','}) {
    CsvRows rows(text, separator);
    std::vector<std::string> cells;
    for (size_t row = 0; row < kMostTitleRows && cells.empty() && !rows.done(); ++row)
      cells = rows.Next().value_or(std::vector<std::string>{""});
    if (cells.size() == 3 && LooksLikeFrame(cells[1]) && LooksLikeFrame(cells[2]))
      return Layout{.separator = separator};
  }
  return Invalid(
      "no row has a heading for each of the name, the start and the end. Start with the row name,start,end.");
}

bool IsDigits(absl::string_view text) { return !text.empty() && absl::c_all_of(text, absl::ascii_isdigit); }

// A whole number as a spreadsheet shows it: 1200, 1200.00, "1,200" or 1 200.
std::optional<int64_t> ReadFrameNumber(absl::string_view text, char separator) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  absl::ConsumeSuffix(&text, "f");
  // Where cells are parted by commas, so are thousands. Where by semicolons, the comma is the decimal mark.
  const char thousands = separator == ',' ? ',' : separator == ';' ? '.' : ' ';
  if (const size_t mark = text.find_last_of(".,"); mark != absl::string_view::npos) {
    const absl::string_view after = text.substr(mark + 1);
    const bool may_group = after.size() == 3 && (text[mark] == thousands || separator == '\t');
    if (!may_group && after.find_first_not_of('0') == absl::string_view::npos) text = text.substr(0, mark);
  }
  const std::array<char, 3> marks = {thousands, ' ', '\''};
  std::string digits;
  for (const absl::string_view group : absl::StrSplit(text, absl::ByAnyChar({marks.data(), marks.size()}))) {
    if (!IsDigits(group) || (!digits.empty() && group.size() != 3)) return std::nullopt;
    absl::StrAppend(&digits, group);
  }
  int32_t number = 0;
  if (!absl::SimpleAtoi(digits, &number)) return std::nullopt;
  return negative ? -number : number;
}

// The frames since 00:00:00:00.
absl::StatusOr<int64_t> CountTimecode(absl::string_view text, FrameRate rate, bool drops_frames) {
  const absl::string_view whole = text;
  const bool negative = absl::ConsumePrefix(&text, "-");
  const std::vector<absl::string_view> parts = absl::StrSplit(text, absl::ByAnyChar(":;"));
  std::array<int32_t, 4> numbers{};
  bool formed = parts.size() == numbers.size();
  for (size_t part = 0; formed && part < numbers.size(); ++part)
    formed = IsDigits(parts[part]) && parts[part].size() <= 4 && absl::SimpleAtoi(parts[part], &numbers[part]);
  const auto [hours, minutes, seconds, frames] = numbers;
  if (!formed || minutes >= 60 || seconds >= 60) {
    return Invalid(Quoted(whole),
                   " is not a timecode. Write all of HH:MM:SS:FF, in a column that is formatted as text.");
  }
  const int64_t base = std::max<int64_t>(std::llround(rate.PerSecond()), 1);
  if (frames >= base) return Invalid(Quoted(whole), " has frame ", frames, " of a second that has ", base, ".");
  const int64_t all_minutes = int64_t{hours} * 60 + minutes;
  int64_t count = (all_minutes * 60 + seconds) * base + frames;
  if (drops_frames) {
    if (base % 30 != 0 || rate.numerator % rate.denominator == 0) {
      return Invalid(Quoted(whole), " is drop-frame timecode, which needs 29.97 or 59.94 frames a second, not ",
                     rate.PerSecond(), ". Write it with colons, or give --timecode-rate.");
    }
    const int64_t dropped = base / 15;
    if (minutes % 10 != 0 && seconds == 0 && frames < dropped)
      return Invalid(Quoted(whole), " is one of the numbers that drop-frame timecode leaves out.");
    count -= dropped * (all_minutes - all_minutes / 10);
  }
  return negative ? -count : count;
}

absl::StatusOr<int64_t> FrameOf(const std::string& text, const CutList& list, const Clip& take, FrameRate rate) {
  if (text.find_first_of(":;") == std::string::npos) {
    if (list.headed_time && !absl::EndsWith(text, "f")) {
      return Invalid(Quoted(text), " is under a heading that says time, so it could be seconds or a frame. Give a ",
                     "timecode, or head the columns Start Frame and End Frame.");
    }
    if (const std::optional<int64_t> frame = ReadFrameNumber(text, list.separator)) return *frame;
    return Invalid(Quoted(text), " is not a frame. Give a plain whole number such as 1200, or a timecode such as ",
                   "01:00:12:05.");
  }
  const bool take_drops = absl::StrContains(take.timecode, ';');
  KEYREEL_ASSIGN_OR_RETURN(const int64_t count, CountTimecode(text, rate, take_drops || absl::StrContains(text, ';')));
  // A take without a timecode of its own has 00:00:00:00 on frame 0.
  const absl::StatusOr<int64_t> start = CountTimecode(take.timecode, take.frame_rate, take_drops);
  const double frame = rate.Seconds(count) * take.frame_rate.PerSecond() +
                       (start.ok() ? static_cast<double>(take.first_frame) - static_cast<double>(*start) : 0);
  if (std::abs(frame) > 1e15) return Invalid(Quoted(text), " is far outside the take.");
  return std::llround(frame);
}

}  // namespace

absl::StatusOr<CutList> ParseCutList(absl::string_view bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string text, CsvText(bytes));
  KEYREEL_ASSIGN_OR_RETURN(const Layout layout, FindLayout(text));
  CutList list{.separator = layout.separator, .headed_time = layout.headed_time};
  CsvRows rows(text, layout.separator);
  std::string take;
  for (size_t row = 0; !rows.done(); ++row) {
    const absl::StatusOr<std::vector<std::string>> cells = rows.Next();
    if (!cells.ok()) return AtLine(rows.line(), cells.status());
    if (row < layout.skipped) continue;
    // Such as walk,1,200,1,300, which would otherwise be frames 1 to 200.
    if (cells->size() > layout.width) {
      return AtLine(rows.line(), Invalid("it has ", cells->size(), " cells, but only ", layout.width,
                                         " columns are named. Name them all, and put a cell that holds the separator ",
                                         "in quotation marks."));
    }
    const auto cell = [&](size_t which) {
      return layout.columns[which] < cells->size() ? WithPlainSpaces((*cells)[layout.columns[which]]) : "";
    };
    CutRow cut{rows.line(), cell(0), cell(1), cell(2)};
    if (cut.start.empty() && cut.end.empty() && (cut.name.empty() || cut.name.front() == '#')) continue;
    KEYREEL_RETURN_IF_ERROR(CheckCount(list.rows.size() + 1, kMostRows, "cuts"));
    list.rows.push_back(std::move(cut));
    if (layout.take >= cells->size() || (*cells)[layout.take].empty()) continue;
    list.several_takes |= !take.empty() && take != (*cells)[layout.take];
    take = (*cells)[layout.take];
  }
  if (list.rows.empty()) return Invalid("it lists no cuts. Add a row for each, such as walk,120,180.");
  return list;
}

absl::StatusOr<FrameSpan> FramesOf(const CutList& list, const CutRow& row, const Clip& take,
                                   std::optional<FrameRate> timecode_rate) {
  if (row.start.empty() || row.end.empty())
    return Invalid("it needs a start and an end. Fill them in, or remove the row.");
  const FrameRate rate = timecode_rate.value_or(take.frame_rate);
  FrameSpan span;
  KEYREEL_ASSIGN_OR_RETURN(span.first, FrameOf(row.start, list, take, rate));
  KEYREEL_ASSIGN_OR_RETURN(span.last, FrameOf(row.end, list, take, rate));
  if (span.last < span.first)
    return Invalid("it ends on frame ", span.last, ", before its start on frame ", span.first, ". Swap them.");
  return span;
}

}  // namespace keyreel
