#include "core/edit/each_track.h"

#include <map>

#include "core/edit/editable.h"
#include "core/model/clip_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {

absl::Status ChangeEachTrack(Clip& clip,
                             absl::FunctionRef<absl::StatusOr<TrackPtr>(const TrackPtr&, const TrackRole&)> change) {
  const auto change_all = [&](std::map<TrackTarget, TrackPtr>& tracks, bool in_layer) -> absl::Status {
    for (auto& [target, track] : tracks) {
      const TrackRole role{&target, in_layer, HoldsKeys(clip), clip.tracks_start_at_first_key && !in_layer};
      KEYREEL_ASSIGN_OR_RETURN(track, About(Describe(target), change(track, role)));
    }
    std::erase_if(tracks, [](const auto& it) { return it.second == nullptr; });
    return absl::OkStatus();
  };
  KEYREEL_RETURN_IF_ERROR(change_all(clip.tracks, false));
  for (KeyLayer& layer : clip.layers) {
    KEYREEL_RETURN_IF_ERROR(About("key layer " + Quoted(layer.name), change_all(layer.tracks, true)));
  }
  for (auto& [name, curve] : clip.curves) {
    KEYREEL_ASSIGN_OR_RETURN(curve, About("curve " + Quoted(name), change(curve, {})));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
