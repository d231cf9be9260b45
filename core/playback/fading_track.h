// A character's track in a shot: sequences that hold their pose across a gap, and fade where they overlap.
#pragma once

#include <memory>
#include <vector>

#include "core/playback/segment_track.h"

namespace keyreel::playback {

// There is at least one segment, none is additive, and at most two overlap. It lasts at least `length` seconds.
std::unique_ptr<Sequence> NewFadingTrack(std::vector<TrackSegment> segments, double length, Stage& stage);

}  // namespace keyreel::playback
