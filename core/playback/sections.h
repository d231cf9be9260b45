// A montage's sections in time order, and the links between them.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel::playback {

class Sections {
 public:
  static constexpr int kNone = -1;

  struct Span {
    // Empty for the stretch before the first section, which leads into it.
    std::string name;
    double start = 0;
    double end = 0;
    int authored_next = kNone;
    int next = kNone;
  };

  Sections(const v1::Montage& montage, const std::vector<double>& segment_starts, double length);

  size_t size() const { return spans_.size(); }
  const Span& operator[](int section) const { return spans_[section]; }
  absl::StatusOr<int> Find(absl::string_view name) const;
  int At(double seconds) const;

  void Link(int section, int next) { spans_[section].next = next; }
  void RestoreLinks();

  // The section that its link leads to or, backwards, one whose link leads to it. kNone at an end.
  int Linked(int section, bool forwards) const;
  // The same, except that a montage that loops goes from an end to its other end.
  int After(int section, bool forwards, bool loop) const;
  // The length of all that plays after a section, which is infinite if the links go round.
  double LengthAfter(int section, bool forwards) const;
  // The length of the round that a section is on.
  double CycleLength(int section, bool forwards, bool loop) const;

 private:
  std::vector<Span> spans_;
};

}  // namespace keyreel::playback
