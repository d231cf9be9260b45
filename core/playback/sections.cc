#include "core/playback/sections.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/model/name_list.h"
#include "core/model/text.h"

namespace keyreel::playback {

Sections::Sections(const v1::Montage& montage, const std::vector<double>& segment_starts, double length) {
  for (const v1::Section& section : montage.sections()) {
    const double origin = section.has_segment() ? segment_starts[section.segment()] : 0;
    spans_.push_back({section.name(), std::min(origin + section.time(), length)});
  }
  std::stable_sort(spans_.begin(), spans_.end(), [](const Span& a, const Span& b) { return a.start < b.start; });
  if (spans_.empty() || spans_.front().start > 0) {
    spans_.insert(spans_.begin(), {.authored_next = spans_.empty() ? kNone : 1});
  }
  absl::flat_hash_map<absl::string_view, int> indices;
  for (size_t index = 0; index < spans_.size(); ++index) {
    spans_[index].end = index + 1 < spans_.size() ? spans_[index + 1].start : length;
    indices[spans_[index].name] = static_cast<int>(index);
  }
  for (const v1::Section& section : montage.sections()) {
    if (!section.next().empty()) spans_[indices.at(section.name())].authored_next = indices.at(section.next());
  }
  RestoreLinks();
}

absl::StatusOr<int> Sections::Find(absl::string_view name) const {
  for (size_t index = 0; index < spans_.size() && !name.empty(); ++index) {
    if (spans_[index].name == name) return static_cast<int>(index);
  }
  std::set<std::string> names;
  for (const Span& span : spans_) names.insert(span.name);
  names.erase("");
  return absl::NotFoundError(absl::StrCat("the montage has no section named ", Quoted(name), ". It has ",
                                          names.empty() ? "none" : ListNames(names), "."));
}

int Sections::At(double seconds) const {
  const auto found =
      std::partition_point(spans_.begin(), spans_.end() - 1, [&](const Span& span) { return span.end <= seconds; });
  return static_cast<int>(found - spans_.begin());
}

void Sections::RestoreLinks() {
  for (Span& span : spans_) span.next = span.authored_next;
}

int Sections::Linked(int section, bool forwards) const {
  if (forwards) return spans_[section].next;
  // Itself, and then the nearest before it.
  const auto count = static_cast<int>(spans_.size());
  for (int back = 0; back < count; ++back) {
    const int other = (section - back + count) % count;
    if (spans_[other].next == section) return other;
  }
  return kNone;
}

int Sections::After(int section, bool forwards, bool loop) const {
  const int linked = Linked(section, forwards);
  if (linked != kNone || !loop) return linked;
  return forwards ? 0 : static_cast<int>(spans_.size()) - 1;
}

double Sections::LengthAfter(int section, bool forwards) const {
  double length = 0;
  for (size_t hops = 0; hops < spans_.size(); ++hops) {
    const int next = Linked(section, forwards);
    if (next == kNone) return length;
    if (next == section) break;
    section = next;
    length += spans_[section].end - spans_[section].start;
  }
  return HUGE_VAL;
}

double Sections::CycleLength(int section, bool forwards, bool loop) const {
  double length = 0;
  int at = section;
  do {
    length += spans_[at].end - spans_[at].start;
    at = After(at, forwards, loop);
  } while (at != section);
  return length;
}

}  // namespace keyreel::playback
