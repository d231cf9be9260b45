// The list of the clips that are cut from a take. docs/reference/libraries.md gives its form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// As it was written, so that one bad row need not stop the others.
struct CutRow {
  // From 1.
  size_t line = 0;
  std::string name;
  std::string start;
  std::string end;
};

struct CutList {
  // At least one.
  std::vector<CutRow> rows;
  // It tells how the spreadsheet wrote thousands.
  char separator = ',';
  // Whether a column that is headed Take has more than one value.
  bool several_takes = false;
  // Whether the start or the end has a heading such as Start Time, under which a plain number may be seconds.
  bool headed_time = false;
};

// An error that is about one line says so as AtLine does.
absl::StatusOr<CutList> ParseCutList(absl::string_view bytes);

// Both are included.
struct FrameSpan {
  int64_t first = 0;
  int64_t last = 0;
};

// The frames of `take` that a row of `list` names. Timecode counts at `timecode_rate`, or else at the take's own rate.
// Whether the take has those frames is not checked.
absl::StatusOr<FrameSpan> FramesOf(const CutList& list, const CutRow& row, const Clip& take,
                                   std::optional<FrameRate> timecode_rate = std::nullopt);

}  // namespace keyreel
