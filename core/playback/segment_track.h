// Sequences played in turn, with hard cuts.
#pragma once

#include <memory>
#include <vector>

#include "core/model/dependency_rules.h"
#include "core/playback/sequence.h"
#include "core/playback/stage.h"

namespace keyreel::playback {

struct TrackSegment {
  std::unique_ptr<Sequence> sequence;
  SegmentSpan span;
  uint32_t loops = 1;
  // The seconds before it in which nothing plays.
  double gap = 0;
  // The seconds by which it overlaps the one before. Only a fading track has any.
  double crossfade = 0;
};

// When each begins, after its gap.
std::vector<double> SegmentStarts(const std::vector<TrackSegment>& segments);

// There is at least one segment. `events` are the track's own. After its last segment it holds.
std::unique_ptr<Sequence> NewSegmentTrack(std::vector<TrackSegment> segments, std::vector<Event> events, Stage& stage);

}  // namespace keyreel::playback
