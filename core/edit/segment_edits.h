// Placing segments on the tracks of a composite, a montage or a shot. A montage has a track for each slot, and a shot
// for each character. The caller validates the result.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/model/dependency_rules.h"

namespace keyreel {

struct PlacedSegment {
  // On its track, in seconds.
  double begin = 0;
  SegmentSpan span;
  // Of all of its clip, in the clip's own time.
  double clip_length = 0;

  double end() const { return begin + span.length; }
};

using Segments = google::protobuf::RepeatedPtrField<v1::Segment>;

// 0 for any other type.
int CountTracks(const v1::Composition& composition);
const Segments& SegmentsOf(const v1::Composition& composition, int track);

absl::StatusOr<std::vector<PlacedSegment>> PlaceSegments(const Segments& segments, const Dependencies& dependencies);

// When a section of a montage begins. `first_slot` is that slot's places.
double SectionStart(const v1::Section& section, const std::vector<PlacedSegment>& first_slot);
// Makes it begin at `seconds`, counted from the segment that is playing then.
void PlaceSection(double seconds, const std::vector<PlacedSegment>& first_slot, v1::Section& section);

// Puts a segment as near to `begin` as its track allows, and gives its new index. A composite's only change places, and
// a montage's push the next ones on. In a shot, an overlap becomes a crossfade. Sections stay with their segments.
absl::StatusOr<int> MoveSegment(int track, int index, double begin, const Dependencies& dependencies,
                                v1::Composition& composition);

// The same for a new one.
absl::StatusOr<int> InsertSegment(int track, const v1::Reference& clip, double begin, const Dependencies& dependencies,
                                  v1::Composition& composition);

// Its sections go with it. In a shot or a montage, the others stay where they are.
absl::Status RemoveSegment(int track, int index, const Dependencies& dependencies, v1::Composition& composition);

enum class Stretch { kTrimStart, kTrimEnd, kRetime, kLoop };

// Moves one end of a segment towards `seconds` on its track: its start for kTrimStart, and otherwise its end.
absl::Status StretchSegment(int track, int index, Stretch how, double seconds, const Dependencies& dependencies,
                            v1::Composition& composition);

// One that plays its linked clip, standing beside the others.
void AddCharacter(const std::string& name, const v1::Reference& clip, v1::Shot& shot);

}  // namespace keyreel
