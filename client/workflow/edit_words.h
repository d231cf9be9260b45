// The words of `keyreel edit`: each edit's name, followed by its NAME=VALUE arguments.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

struct EditParameter {
  enum Kind : uint8_t {
    kName,
    // May be empty.
    kText,
    // Seconds, a source's frame number such as 12f, or "end".
    kTime,
    kTimes,
    // Seconds, or a count of frames such as 12f.
    kSpan,
    kNumber,
    kNumbers,
    kInteger,
    kFlag,
    // One of `words`.
    kWord,
  };

  std::string name;
  Kind kind = kName;
  bool required = false;
  std::vector<std::string> words;
};

// One edit's arguments, which have been checked against its parameters. One that was not given reads as `fallback`, or
// as empty.
class EditArguments {
 public:
  bool Has(const std::string& name) const { return values_.contains(name); }
  std::string Text(const std::string& name, const std::string& fallback = "") const;
  bool Flag(const std::string& name, bool fallback = false) const;
  double Number(const std::string& name, double fallback = 0) const;
  int64_t Integer(const std::string& name) const;
  std::vector<double> Numbers(const std::string& name) const;
  // These three give seconds, counting frames as `clip` does.
  double Time(const std::string& name, const Clip& clip, double fallback = 0) const;
  std::vector<double> Times(const std::string& name, const Clip& clip) const;
  double Span(const std::string& name, const Clip& clip) const;

  // Whether any time was given as a frame number.
  bool names_frame() const { return names_frame_; }

  absl::Status Add(const EditParameter& parameter, std::string value);

 private:
  std::map<std::string, std::string> values_;
  bool names_frame_ = false;
};

struct EditKind {
  std::string name;
  std::string summary;
  // Its arguments alone.
  std::string example;
  std::vector<EditParameter> parameters;
  absl::Status (*apply)(const EditArguments& arguments, Bundle& bundle, std::vector<std::string>& warnings) = nullptr;
  // Sets of parameters, of each of which exactly one is given.
  std::vector<std::vector<std::string>> alternatives;
  // Its source need not be a clip, and its result is none.
  bool makes_mesh = false;
  // It applies to any motion, so a cut remembers it for the next solve of its take.
  bool replays = false;
};

struct Edit {
  const EditKind* kind = nullptr;
  EditArguments arguments;
  // As they were given.
  std::vector<std::string> words;
};

// Every edit, in the order of the help.
const std::vector<EditKind>& EditKinds();

// Such as "trim [from=TIME] [to=TIME]".
std::string Synopsis(const EditKind& kind);

// Any mistake is a usage error.
absl::StatusOr<std::vector<Edit>> ParseEdits(const std::vector<std::string>& words);

}  // namespace keyreel
