#include "core/edit/segment_edits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/model/messages.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// Seconds. A drag leaves a segment at least this long.
constexpr double kShortest = 0.01;
// Seconds. A smaller gap or overlap is rounding.
constexpr double kTouching = 1e-6;
constexpr float kMetresBetweenCharacters = 1.5F;

Segments& TrackToEdit(v1::Composition& composition, int track) {
  if (composition.has_montage()) return *composition.mutable_montage()->mutable_slots(track)->mutable_segments();
  if (composition.has_shot()) return *composition.mutable_shot()->mutable_characters(track)->mutable_segments();
  return *composition.mutable_composite()->mutable_segments();
}

// Sets the gaps and crossfades that bring each segment nearest to its place.
void Join(const std::vector<PlacedSegment>& places, int track, v1::Composition& composition) {
  if (composition.has_composite()) return;
  double end = 0;
  double alone = 0;
  auto place = places.begin();
  for (v1::Segment& segment : TrackToEdit(composition, track)) {
    const double gap = place->begin - end;
    const double crossfade = composition.has_shot() ? std::min({-gap, alone, place->span.length}) : 0;
    gap > kTouching ? segment.set_gap(gap) : segment.clear_gap();
    crossfade > kTouching ? segment.set_crossfade(crossfade) : segment.clear_crossfade();
    alone = (place++)->span.length - segment.crossfade();
    end += segment.gap() + alone;
  }
}

// `moved` gives each old index's new one, or -1.
void Renumber(const std::vector<int>& moved, int track, v1::Composition& composition) {
  if (!composition.has_montage() || track != 0) return;
  auto& sections = *composition.mutable_montage()->mutable_sections();
  for (auto it = sections.begin(); it != sections.end();) {
    const int now = it->has_segment() ? moved[it->segment()] : 0;
    if (it->has_segment() && now >= 0) it->set_segment(now);
    if (now >= 0) {
      ++it;
      continue;
    }
    for (v1::Section& other : sections) {
      if (other.next() == it->name()) other.set_next(it->next() == it->name() ? "" : it->next());
    }
    it = sections.erase(it);
  }
}

}  // namespace

int CountTracks(const v1::Composition& composition) {
  return composition.has_composite() ? 1 : composition.montage().slots_size() + composition.shot().characters_size();
}

const Segments& SegmentsOf(const v1::Composition& composition, int track) {
  if (composition.has_montage()) return composition.montage().slots(track).segments();
  return composition.has_shot() ? composition.shot().characters(track).segments() : composition.composite().segments();
}

absl::StatusOr<std::vector<PlacedSegment>> PlaceSegments(const Segments& segments, const Dependencies& dependencies) {
  Survey survey(dependencies);
  std::vector<PlacedSegment> places;
  for (const v1::Segment& segment : segments) {
    KEYREEL_ASSIGN_OR_RETURN(const Facts facts, survey.Of(segment.clip()));
    const double after = places.empty() ? 0 : places.back().end();
    places.push_back({after + segment.gap() - segment.crossfade(), SpanOf(segment, facts), facts.length});
  }
  return places;
}

double SectionStart(const v1::Section& section, const std::vector<PlacedSegment>& first_slot) {
  return (section.has_segment() ? first_slot[section.segment()].begin : 0) + section.time();
}

void PlaceSection(double seconds, const std::vector<PlacedSegment>& first_slot, v1::Section& section) {
  const auto begun = std::ranges::count_if(first_slot, [&](const auto& it) { return it.begin <= seconds + kTouching; });
  begun > 0 ? section.set_segment(static_cast<uint32_t>(begun - 1)) : section.clear_segment();
  const double into = seconds - (begun > 0 ? first_slot[begun - 1].begin : 0);
  into > kTouching ? section.set_time(into) : section.clear_time();
}

absl::StatusOr<int> MoveSegment(int track, int index, double begin, const Dependencies& dependencies,
                                v1::Composition& composition) {
  Segments& segments = TrackToEdit(composition, track);
  KEYREEL_ASSIGN_OR_RETURN(std::vector<PlacedSegment> places, PlaceSegments(segments, dependencies));
  // It passes a neighbour when its leading edge passes that one's middle. Where they may overlap, its start must.
  const double lead = composition.has_shot() ? 0 : places[index].span.length;
  const auto mark = [&](int at) {
    return places[at].begin + (composition.has_shot() ? 0 : places[at].span.length / 2);
  };
  int to = index;
  while (to > 0 && begin < mark(to - 1)) --to;
  while (to >= index && to + 1 < segments.size() && begin + lead > mark(to + 1)) ++to;
  places[index].begin = std::max(begin, 0.0);
  std::vector<int> moved(places.size());
  std::iota(moved.begin(), moved.end(), 0);
  for (int at = index, step = to > index ? 1 : -1; at != to; at += step) {
    segments.SwapElements(at, at + step);
    std::swap(places[at], places[at + step]);
    moved[at + step] = at;
    // In a montage the two change places, as they cannot overlap.
    if (composition.has_montage() && step > 0)
      places[at].begin = std::min(places[at].begin, begin - places[at].span.length);
  }
  moved[index] = to;
  Join(places, track, composition);
  Renumber(moved, track, composition);
  return to;
}

absl::StatusOr<int> InsertSegment(int track, const v1::Reference& clip, double begin, const Dependencies& dependencies,
                                  v1::Composition& composition) {
  Segments& segments = TrackToEdit(composition, track);
  *segments.Add()->mutable_clip() = clip;
  return MoveSegment(track, segments.size() - 1, begin, dependencies, composition);
}

absl::Status RemoveSegment(int track, int index, const Dependencies& dependencies, v1::Composition& composition) {
  Segments& segments = TrackToEdit(composition, track);
  KEYREEL_ASSIGN_OR_RETURN(std::vector<PlacedSegment> places, PlaceSegments(segments, dependencies));
  std::vector<int> moved(places.size());
  for (int at = 0; at < segments.size(); ++at) moved[at] = at < index ? at : at == index ? -1 : at - 1;
  segments.DeleteSubrange(index, 1);
  places.erase(places.begin() + index);
  Join(places, track, composition);
  Renumber(moved, track, composition);
  return absl::OkStatus();
}

absl::Status StretchSegment(int track, int index, Stretch how, double seconds, const Dependencies& dependencies,
                            v1::Composition& composition) {
  Segments& segments = TrackToEdit(composition, track);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<PlacedSegment> before, PlaceSegments(segments, dependencies));
  const PlacedSegment& was = before[index];
  v1::Segment& segment = segments[index];
  const double wanted = std::max(kShortest, how == Stretch::kTrimStart ? was.end() - seconds : seconds - was.begin);
  const double pass = was.span.length / segment.loops();
  if (how == Stretch::kRetime && pass > 0) {
    segment.set_rate(std::copysign(
        std::clamp(std::abs(segment.rate()) * was.span.length / wanted, 1 / kMaxRate, kMaxRate), segment.rate()));
  } else if (how == Stretch::kLoop && pass > 0) {
    segment.set_loops(static_cast<uint32_t>(std::clamp<double>(std::round(wanted / pass), 1, kMaxSegmentLoops)));
  } else if (const double part = wanted / segment.loops() * std::abs(was.span.rate);
             (how == Stretch::kTrimStart) == (was.span.rate > 0)) {
    was.span.end - part > kTouching ? segment.set_start(was.span.end - part) : segment.clear_start();
  } else {
    was.span.start + part < was.clip_length - kTouching ? segment.set_end(was.span.start + part) : segment.clear_end();
  }
  KEYREEL_ASSIGN_OR_RETURN(std::vector<PlacedSegment> places, PlaceSegments(segments, dependencies));
  // A montage's segments that touch go on touching.
  if (composition.has_montage()) return absl::OkStatus();
  for (size_t at = 0; at < places.size(); ++at) places[at].begin = before[at].begin;
  if (how == Stretch::kTrimStart) places[index].begin = was.end() - places[index].span.length;
  Join(places, track, composition);
  return absl::OkStatus();
}

void AddCharacter(const std::string& name, const v1::Reference& clip, v1::Shot& shot) {
  v1::Character& character = *shot.add_characters();
  character.set_name(name);
  *character.mutable_linked() = clip;
  *character.add_segments()->mutable_clip() = clip;
  if (shot.characters_size() == 1) return;
  float right = 0;
  for (const v1::Character& other : shot.characters())
    right = std::max(right, FromMessage(other.placement()).translation.x);
  *character.mutable_placement() = ToMessage(Transform{.translation = {right + kMetresBetweenCharacters, 0, 0}});
}

}  // namespace keyreel
