#include "core/formats/bvh/motion.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/formats/bvh/frames.h"
#include "core/formats/bvh/numbers.h"
#include "core/formats/frame_rate.h"
#include "core/model/clip_rules.h"
#include "core/model/text.h"
#include "keyreel/model/limits.h"

namespace keyreel::bvh {
namespace {

// The value of the last digit that is not zero, such as 0.00001 for 0.03333.
double LastDigit(double seconds) {
  double digit = 1;
  while (std::abs(std::remainder(seconds, digit)) > 1e-9 * seconds) digit /= 10;
  return digit;
}

FrameRate RateOf(double frame_time) {
  // Tools cut 1/60 to 0.016666 as well as rounding it, or print it from a float. But 0.03 is too far to mean 1/30.
  const double tolerance = std::clamp(LastDigit(frame_time), 1e-6 * frame_time, 1.1e-3 * frame_time);
  return UsualFrameRate(frame_time, tolerance).value_or(NearestFrameRate(frame_time));
}

absl::StatusOr<size_t> ReadFrameCount(Words& words) {
  KEYREEL_RETURN_IF_ERROR(words.Expect("Frames"));
  KEYREEL_RETURN_IF_ERROR(words.Skip(":").status());
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t count, words.Count("frames"));
  KEYREEL_RETURN_IF_ERROR(words.Here(CheckCount(count, kMaxKeysPerTrack, "frames")));
  return count;
}

absl::StatusOr<FrameRate> ReadFrameRate(Words& words, size_t frames, Warnings& warnings) {
  constexpr double kShortest = 1e-6;
  constexpr double kLongest = 86400;
  KEYREEL_ASSIGN_OR_RETURN(const bool joined, words.Skip("FrameTime"));
  if (!joined) {
    KEYREEL_RETURN_IF_ERROR(words.Expect("Frame"));
    KEYREEL_RETURN_IF_ERROR(words.Expect("Time"));
  }
  KEYREEL_RETURN_IF_ERROR(words.Skip(":").status());
  KEYREEL_ASSIGN_OR_RETURN(const double seconds, words.Number("the frame time"));
  if (seconds == 0) {
    if (frames > 1) warnings.push_back("its Frame Time is 0, so it is read as 30 frames a second.");
    return FrameRate{30, 1};
  }
  if (seconds < kShortest || seconds > kLongest || seconds * static_cast<double>(frames) > kMaxSeconds) {
    return words.Error("a Frame Time of ", seconds,
                       " is not usable. Give the seconds from one frame to the next, such as 0.0333333.");
  }
  return RateOf(seconds);
}

struct ParsedRow {
  size_t words = 0;
  // The first word that is not a finite number, if any, and its column.
  absl::string_view bad_word;
  size_t bad_column = 0;
};

// Words beyond the size of `values` are only counted.
ParsedRow ParseRow(absl::string_view row, std::vector<double>& values) {
  ParsedRow parsed;
  for (; !row.empty(); ++parsed.words) {
    const absl::string_view word = row.substr(0, std::find_if(row.begin(), row.end(), IsBlank) - row.begin());
    row = Trim(row.substr(word.size()));
    if (parsed.words >= values.size() || !parsed.bad_word.empty()) continue;
    if (const std::optional<double> number = ParseNumber(word)) {
      values[parsed.words] = *number;
    } else {
      parsed.bad_word = word;
      parsed.bad_column = parsed.words;
    }
  }
  return parsed;
}

absl::Status NotANumber(const ParsedRow& row, size_t frame, const Hierarchy& hierarchy) {
  const Column& column = hierarchy.columns[row.bad_column];
  return Invalid("frame ", frame, " has ", Quoted(row.bad_word), " for ",
                 Describe({hierarchy.skeleton.joints[column.joint].name, column.channel}),
                 ", which is not a finite number. Fix or remove that frame.");
}

// Stops early only at the end of the file, and drops a last row that is cut off.
absl::Status ReadRows(Words& words, const Hierarchy& hierarchy, size_t declared, Frames& frames) {
  std::vector<double> values(hierarchy.columns.size());
  while (frames.size() < declared) {
    KEYREEL_ASSIGN_OR_RETURN(const absl::string_view text, words.Row());
    if (text.empty()) break;
    const ParsedRow row = ParseRow(text, values);
    if (row.words != values.size()) {
      absl::Status error =
          words.Error("frame ", frames.size() + 1, " has ", row.words, row.words == 1 ? " value" : " values",
                      ", but the hierarchy declares ", values.size(), " channels.");
      KEYREEL_ASSIGN_OR_RETURN(const absl::string_view next, words.Row());
      return row.words < values.size() && next.empty() && frames.size() > 0 ? absl::OkStatus() : error;
    }
    if (!row.bad_word.empty()) return words.Here(NotANumber(row, frames.size() + 1, hierarchy));
    if (const absl::Status added = frames.Add(values); !added.ok()) return words.Here(added);
  }
  return absl::OkStatus();
}

// Tools miscount by one. Any more that are missing mean a copy that was interrupted.
absl::Status CheckMissingRows(const Words& words, size_t declared, size_t found, Warnings& warnings) {
  if (found == declared) return absl::OkStatus();
  if (found == 0 || found + 1 < declared) {
    return words.Error("it is cut short, with ", found, " of its ", declared,
                       " frames. Copy or export it again, or change its Frames line to keep what is there.");
  }
  warnings.push_back(absl::StrCat("the last of its ", declared, " frames is missing or cut off, so ", found,
                                  found == 1 ? " is" : " are", " read."));
  return absl::OkStatus();
}

absl::Status CheckExtraRows(Words& words, size_t declared, Warnings& warnings) {
  size_t extra = 0;
  for (;; ++extra) {
    KEYREEL_ASSIGN_OR_RETURN(const absl::string_view row, words.Row());
    if (row.empty()) break;
  }
  if (extra == 0) return absl::OkStatus();
  if (declared == 0)
    return Invalid("it declares no frames, but has ", extra, ". Change its Frames line to that number.");
  warnings.push_back(absl::StrCat("it has ", extra, extra == 1 ? " row" : " rows", " after the ", declared,
                                  " frames that it declares. To read more, change its Frames line."));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<Clip>> ReadMotion(Words& words, const Hierarchy& hierarchy, double unit,
                                               Warnings& warnings) {
  Clip clip;
  KEYREEL_ASSIGN_OR_RETURN(const size_t declared, ReadFrameCount(words));
  KEYREEL_ASSIGN_OR_RETURN(clip.frame_rate, ReadFrameRate(words, declared, warnings));
  size_t count = declared;
  // Without channels, each row is a blank line.
  if (declared > 0 && !hierarchy.columns.empty()) {
    // A value takes a digit and a separator, so the file's size bounds what its count can make us allocate.
    const uint64_t room = words.bytes_left() / (2 * hierarchy.columns.size()) + 1;
    Frames frames(hierarchy, unit, std::min<uint64_t>(declared, room));
    KEYREEL_RETURN_IF_ERROR(ReadRows(words, hierarchy, declared, frames));
    count = frames.size();
    KEYREEL_RETURN_IF_ERROR(CheckMissingRows(words, declared, count, warnings));
    KEYREEL_RETURN_IF_ERROR(std::move(frames).MoveInto(clip));
  }
  KEYREEL_RETURN_IF_ERROR(CheckExtraRows(words, declared, warnings));
  if (count == 0) return std::nullopt;
  clip.length = clip.frame_rate.Seconds(static_cast<int64_t>(count) - 1);
  return clip;
}

}  // namespace keyreel::bvh
