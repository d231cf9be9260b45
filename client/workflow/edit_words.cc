#include "client/workflow/edit_words.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/workflow/session.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using Parameter = EditParameter;

// A list of easings is too long for a line of help.
constexpr size_t kMostWordsShown = 4;

std::optional<double> ReadNumber(absl::string_view text) {
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || !(std::abs(number) <= std::numeric_limits<float>::max())) return std::nullopt;
  return number;
}

std::optional<double> ReadSpan(absl::string_view text, FrameRate rate, int64_t first_frame = 0) {
  text = absl::StripAsciiWhitespace(text);
  const bool in_frames = absl::ConsumeSuffix(&text, "f");
  if (!in_frames) absl::ConsumeSuffix(&text, "s");
  const std::optional<double> number = ReadNumber(text);
  if (!number || !in_frames) return number;
  return (*number - static_cast<double>(first_frame)) * rate.denominator / rate.numerator;
}

std::optional<double> ReadTime(absl::string_view text, const Clip& clip) {
  return absl::StripAsciiWhitespace(text) == "end" ? clip.length : ReadSpan(text, clip.frame_rate, clip.first_frame);
}

std::vector<absl::string_view> Pieces(const std::string& list) { return absl::StrSplit(list, ','); }

// What the value should have been, or empty if it is that.
std::string Wanted(const Parameter& parameter, const std::string& value) {
  const Clip any;
  const auto all = [&](const auto& read) {
    const std::vector<absl::string_view> pieces = Pieces(value);
    return std::all_of(pieces.begin(), pieces.end(), [&](absl::string_view piece) { return read(piece).has_value(); });
  };
  int64_t integer = 0;
  switch (parameter.kind) {
    case Parameter::kName:
      return value.empty() ? "a name" : "";
    case Parameter::kText:
      return "";
    case Parameter::kTime:
      return ReadTime(value, any) ? "" : "seconds, a frame such as 12f, or end";
    case Parameter::kTimes:
      return all([&](absl::string_view piece) { return ReadTime(piece, any); }) ? "" : "times, as in 0,12f,end";
    case Parameter::kSpan:
      return ReadSpan(value, {}) ? "" : "seconds, or frames such as 12f";
    case Parameter::kNumber:
      return ReadNumber(value) ? "" : "a number";
    case Parameter::kNumbers:
      return all(ReadNumber) ? "" : "numbers, as in 0,1.5,0";
    case Parameter::kInteger:
      return absl::SimpleAtoi(value, &integer) ? "" : "a whole number";
    case Parameter::kFlag:
      return value == "true" || value == "false" ? "" : "true or false";
    case Parameter::kWord:
      break;
  }
  const std::vector<std::string>& words = parameter.words;
  return std::count(words.begin(), words.end(), value) > 0 ? "" : "one of " + absl::StrJoin(words, ", ");
}

std::string Synopsis(const Parameter& parameter) {
  static const std::map<Parameter::Kind, std::string> kValues = {
      {Parameter::kName, "NAME"},      {Parameter::kText, "TEXT"}, {Parameter::kTime, "TIME"},
      {Parameter::kTimes, "TIME,..."}, {Parameter::kSpan, "SPAN"}, {Parameter::kNumber, "N"},
      {Parameter::kNumbers, "N,..."},  {Parameter::kInteger, "N"}, {Parameter::kFlag, "true|false"},
      {Parameter::kWord, "WORD"}};
  const bool listed = parameter.kind == Parameter::kWord && parameter.words.size() <= kMostWordsShown;
  return absl::StrCat(parameter.name, "=", listed ? absl::StrJoin(parameter.words, "|") : kValues.at(parameter.kind));
}

// Edits and parameters are found whatever the case, and with either kind of dash.
template <typename Named>
absl::StatusOr<const Named*> Find(const std::vector<Named>& all, absl::string_view text, absl::string_view what) {
  const std::string name = absl::StrReplaceAll(absl::AsciiStrToLower(text), {{"_", "-"}});
  std::vector<std::string> known;
  for (const Named& one : all) {
    if (one.name == name) return &one;
    known.push_back(one.name);
  }
  // Among so few, the nearest to "start" is "to".
  const std::string nearest = Nearest(name, known);
  const bool alike =
      !name.empty() && (absl::StartsWith(nearest, name.substr(0, 1)) || absl::StrContains(nearest, name));
  return Invalid(Quoted(text), " is not ", what, ".", alike ? absl::StrCat(" The nearest is ", nearest, ".") : "");
}

absl::Status CheckComplete(const Edit& edit) {
  for (const Parameter& parameter : edit.kind->parameters) {
    if (parameter.required && !edit.arguments.Has(parameter.name))
      return Invalid("it needs ", Synopsis(parameter), ".");
  }
  for (const std::vector<std::string>& names : edit.kind->alternatives) {
    if (std::count_if(names.begin(), names.end(), [&](const std::string& it) { return edit.arguments.Has(it); }) != 1) {
      return Invalid("it needs exactly one of ", absl::StrJoin(names, "=, "), "=.");
    }
  }
  return absl::OkStatus();
}

absl::Status AddArgument(const std::string& word, Edit& edit) {
  const std::pair<std::string, std::string> sides = absl::StrSplit(word, absl::MaxSplits('=', 1));
  KEYREEL_ASSIGN_OR_RETURN(const Parameter* parameter, Find(edit.kind->parameters, sides.first, "an argument of it"));
  return edit.arguments.Add(*parameter, sides.second);
}

absl::Status Misused(const Edit& edit, const absl::Status& status) {
  if (status.ok()) return status;
  return UsageError(absl::StrCat(edit.kind->name, ": ", status.message(), " Its form is: ", Synopsis(*edit.kind)));
}

}  // namespace

std::string EditArguments::Text(const std::string& name, const std::string& fallback) const {
  return Has(name) ? values_.at(name) : fallback;
}

bool EditArguments::Flag(const std::string& name, bool fallback) const {
  return Has(name) ? Text(name) == "true" : fallback;
}

double EditArguments::Number(const std::string& name, double fallback) const {
  return ReadNumber(Text(name)).value_or(fallback);
}

int64_t EditArguments::Integer(const std::string& name) const {
  int64_t integer = 0;
  return absl::SimpleAtoi(Text(name), &integer) ? integer : 0;
}

std::vector<double> EditArguments::Numbers(const std::string& name) const {
  std::vector<double> numbers;
  if (!Has(name)) return numbers;
  for (const absl::string_view piece : Pieces(values_.at(name))) numbers.push_back(ReadNumber(piece).value_or(0));
  return numbers;
}

double EditArguments::Time(const std::string& name, const Clip& clip, double fallback) const {
  return ReadTime(Text(name), clip).value_or(fallback);
}

std::vector<double> EditArguments::Times(const std::string& name, const Clip& clip) const {
  std::vector<double> times;
  if (!Has(name)) return times;
  for (const absl::string_view piece : Pieces(values_.at(name))) times.push_back(ReadTime(piece, clip).value_or(0));
  return times;
}

double EditArguments::Span(const std::string& name, const Clip& clip) const {
  return ReadSpan(Text(name), clip.frame_rate).value_or(0);
}

absl::Status EditArguments::Add(const EditParameter& parameter, std::string value) {
  const std::string given = value;
  if (parameter.kind != Parameter::kName && parameter.kind != Parameter::kText) absl::AsciiStrToLower(&value);
  if (parameter.kind == Parameter::kWord) absl::StrReplaceAll({{"-", "_"}}, &value);
  if (const std::string wanted = Wanted(parameter, value); !wanted.empty()) {
    return Invalid(parameter.name, " is ", Quoted(given), ". Give ", wanted, ".");
  }
  const bool is_time = parameter.kind == Parameter::kTime || parameter.kind == Parameter::kTimes;
  names_frame_ |= is_time && absl::StrContains(value, 'f');
  if (values_.emplace(parameter.name, std::move(value)).second) return absl::OkStatus();
  return Invalid(parameter.name, " is given twice. Repeat the edit's name to make another.");
}

std::string Synopsis(const EditKind& kind) {
  std::string synopsis = kind.name;
  for (const Parameter& parameter : kind.parameters) {
    const auto set = std::find_if(kind.alternatives.begin(), kind.alternatives.end(), [&](const auto& names) {
      return std::count(names.begin(), names.end(), parameter.name) > 0;
    });
    if (set != kind.alternatives.end()) {
      absl::StrAppend(&synopsis, set->front() == parameter.name ? " (" : " | ", Synopsis(parameter),
                      set->back() == parameter.name ? ")" : "");
    } else {
      absl::StrAppend(&synopsis, parameter.required ? " " : " [", Synopsis(parameter), parameter.required ? "" : "]");
    }
  }
  return synopsis;
}

absl::StatusOr<std::vector<Edit>> ParseEdits(const std::vector<std::string>& words) {
  std::vector<Edit> edits;
  for (const std::string& word : words) {
    if (!edits.empty() && absl::StrContains(word, '=')) {
      KEYREEL_RETURN_IF_ERROR(Misused(edits.back(), AddArgument(word, edits.back())));
      edits.back().words.push_back(word);
      continue;
    }
    const absl::StatusOr<const EditKind*> kind = Find(EditKinds(), word, "an edit");
    if (!kind.ok() && absl::StrContains(word, '=')) {
      return UsageError(absl::StrCat(Quoted(word), " follows no edit. Name one first, as in trim from=1, or change a ",
                                     "setting with keyreel set."));
    }
    if (!kind.ok() && !edits.empty() && !word.empty() && !absl::ascii_isalpha(word.front()))
      return Misused(edits.back(), Invalid(Quoted(word), " needs its argument's name and = before it."));
    if (!kind.ok()) {
      return UsageError(absl::StrCat(kind.status().message(),
                                     " An edit's arguments follow it as NAME=VALUE. See keyreel edit --help."));
    }
    if (!edits.empty() && edits.back().kind->makes_mesh) {
      return UsageError(absl::StrCat(edits.back().kind->name, " leaves no clip to edit. Put it last."));
    }
    edits.push_back({*kind, {}, {word}});
  }
  for (const Edit& edit : edits) KEYREEL_RETURN_IF_ERROR(Misused(edit, CheckComplete(edit)));
  return edits;
}

}  // namespace keyreel
