// Places in a clip, by its sync markers.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "absl/strings/string_view.h"
#include "keyreel/model/clip.h"

namespace keyreel::playback {

struct SyncMarker {
  double time;
  // That of an event, which outlives it.
  absl::string_view name;
};

using MarkerNames = std::set<absl::string_view>;

// Those of `events` that are sync markers within the clip.
std::vector<SyncMarker> MarkersAmong(const std::vector<Event>& events, double length);

MarkerNames InCommon(const MarkerNames& a, const MarkerNames& b);

// Markers cut time into spans, and span N starts at marker N. A loop repeats them without end either way. Otherwise
// the start and the end stand as markers without names.
class MarkerLine {
 public:
  MarkerLine() = default;
  MarkerLine(std::vector<SyncMarker> markers, double length);

  int64_t size() const { return static_cast<int64_t>(markers_.size()); }
  MarkerNames Names() const;
  void KeepOnly(const MarkerNames& names);

  // These need at least one marker.
  SyncMarker At(int64_t index, bool loop) const;
  // The span that a time is in, plus how far through it.
  double SpansAt(double seconds, bool loop) const;

 private:
  std::vector<SyncMarker> markers_;
  double length_ = 0;
};

}  // namespace keyreel::playback
