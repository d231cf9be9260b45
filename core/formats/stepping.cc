#include "core/formats/stepping.h"

#include <map>
#include <vector>

#include "core/platform/status.h"

namespace keyreel {
namespace {

absl::Status Step(std::map<TrackTarget, TrackPtr>& tracks) {
  const std::vector<v1::Easing> steps = {v1::EASING_STEP};
  for (auto& [target, track] : tracks) {
    if (track->size() == 1 || track->keys().easings == steps) continue;
    KEYREEL_ASSIGN_OR_RETURN(track, Track::Create(track->width(), {track->times(), track->keys().values, steps}));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Clip> WithSteppedKeys(Clip clip) {
  if (clip.settings.interpolation() != v1::INTERPOLATION_STEP) return clip;
  KEYREEL_RETURN_IF_ERROR(Step(clip.tracks));
  for (KeyLayer& layer : clip.layers) KEYREEL_RETURN_IF_ERROR(Step(layer.tracks));
  return clip;
}

}  // namespace keyreel
