#include "core/playback/marker_line.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace keyreel::playback {

std::vector<SyncMarker> MarkersAmong(const std::vector<Event>& events, double length) {
  std::vector<SyncMarker> markers;
  for (const Event& event : events) {
    if (event.sync_marker && event.time >= 0 && event.time <= length) markers.push_back({event.time, event.name});
  }
  return markers;
}

MarkerNames InCommon(const MarkerNames& a, const MarkerNames& b) {
  MarkerNames both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::inserter(both, both.end()));
  return both;
}

MarkerLine::MarkerLine(std::vector<SyncMarker> markers, double length) : markers_(std::move(markers)), length_(length) {
  std::stable_sort(markers_.begin(), markers_.end(),
                   [](const SyncMarker& a, const SyncMarker& b) { return a.time < b.time; });
  // A cycle is often marked at both its ends, which are one moment.
  if (size() > 1 && markers_.back().name == markers_.front().name &&
      markers_.back().time - markers_.front().time >= length) {
    markers_.pop_back();
  }
}

MarkerNames MarkerLine::Names() const {
  MarkerNames names;
  for (const SyncMarker& marker : markers_) names.insert(marker.name);
  return names;
}

void MarkerLine::KeepOnly(const MarkerNames& names) {
  std::erase_if(markers_, [&](const SyncMarker& marker) { return !names.contains(marker.name); });
}

SyncMarker MarkerLine::At(int64_t index, bool loop) const {
  if (!loop) return index < 0 ? SyncMarker{0, ""} : index >= size() ? SyncMarker{length_, ""} : markers_[index];
  const int64_t within = (index % size() + size()) % size();
  const int64_t cycles = (index - within) / size();
  return {markers_[within].time + static_cast<double>(cycles) * length_, markers_[within].name};
}

double MarkerLine::SpansAt(double seconds, bool loop) const {
  const double cycles = loop ? std::floor(seconds / length_) : 0;
  seconds -= cycles * length_;
  const int64_t span = std::partition_point(markers_.begin(), markers_.end(),
                                            [&](const SyncMarker& marker) { return marker.time <= seconds; }) -
                       markers_.begin() - 1;
  const double start = At(span, loop).time;
  const double end = At(span + 1, loop).time;
  // The very end of a clip that does not loop is still in its last span.
  const double fraction = end > start ? std::min((seconds - start) / (end - start), 1 - 1e-12) : 0;
  return cycles * static_cast<double>(size()) + static_cast<double>(span) + fraction;
}

}  // namespace keyreel::playback
