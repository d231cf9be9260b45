// One track from stretches of several.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/edit/motion_gap.h"
#include "core/edit/referee.h"

namespace keyreel {

// A stretch that is taken from one side.
struct Piece {
  Stretch stretch;
  Side side = Side::kBase;
};

// The track that plays as each piece's side does, with that side's keys, and as the base between them. The pieces are
// in order. `starts_late` says how the result is played. It is null if it would drive nothing.
absl::StatusOr<TrackPtr> Splice(const Sides<Motion>& motions, const std::vector<Piece>& pieces, bool starts_late,
                                FrameRate rate);

// The motion's own track, unless that needs a key at time 0 to play the same where `starts_late` applies.
absl::StatusOr<TrackPtr> Transplant(const Motion& motion, bool starts_late, FrameRate rate);

}  // namespace keyreel
