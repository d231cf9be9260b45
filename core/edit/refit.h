// Keys for motion that is computed from other tracks.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/edit/loose_keys.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// How far refitted keys may play from the motion. The first also serves for scales and curves.
inline constexpr double kRefitMetres = 1e-4;
inline constexpr double kRefitDegrees = 0.01;

struct RefitRequest {
  int width = kCurveWidth;
  // The tracks that the motion comes from. It is smooth wherever they all are.
  std::vector<const Track*> sources;
  // The metres in one unit of the values.
  double unit = 1;
};

// The unit of a joint's translation: the scale of its parent at rest.
std::vector<double> TranslationUnits(const Skeleton& skeleton);

// Keys that play as `motion` does from the start of `clip` to its end: one at each of the sources' keys, with a
// source's easing where that fits, and more between them where none does. What never changes gets one key. A clip that
// holds its keys needs, and gets, none between.
absl::StatusOr<LooseKeys> RefitKeys(const Clip& clip, const RefitRequest& request,
                                    absl::FunctionRef<KeyValue(double)> motion);

// The same as a track, which is `previous` if that has those keys.
absl::StatusOr<TrackPtr> RefitTrack(const Clip& clip, const RefitRequest& request, const TrackPtr& previous,
                                    absl::FunctionRef<KeyValue(double)> motion);

}  // namespace keyreel
