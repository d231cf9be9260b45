// Changing all of a clip's tracks, its layers' and its curves alike.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// How a track is played.
struct TrackRole {
  // Null for a curve.
  const TrackTarget* target = nullptr;
  bool in_layer = false;
  // Each key lasts until the next, whatever its easing.
  bool holds = false;
  // Its joint is at rest until its first key.
  bool starts_late = false;
};

// A joint's track is removed if `change` gives null. An error is given the track's name.
absl::Status ChangeEachTrack(Clip& clip,
                             absl::FunctionRef<absl::StatusOr<TrackPtr>(const TrackPtr&, const TrackRole&)> change);

}  // namespace keyreel
