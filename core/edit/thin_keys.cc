#include "core/edit/thin_keys.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/edit/loose_keys.h"
#include "core/playback/rotation.h"

namespace keyreel {
namespace {

// Some keys are always kept, so that the work grows no faster than the track.
constexpr size_t kLongestSpan = 1024;

double Miss(const LooseKey& first, const LooseKey& key, const LooseKey& last, int width) {
  const double along = (key.time - first.time) / (last.time - first.time);
  if (width == kRotationWidth) {
    const auto turn = [](const LooseKey& it) { return Unit(RotationOf(it.value)); };
    return AngleBetween(glm::slerp(turn(first), turn(last), along), turn(key));
  }
  const auto point = [](const LooseKey& it) { return glm::dvec3(it.value[0], it.value[1], it.value[2]); };
  return glm::distance(glm::mix(point(first), point(last), along), point(key));
}

}  // namespace

absl::StatusOr<TrackPtr> ThinKeys(const TrackPtr& track, double tolerance, FrameRate likely_rate) {
  const LooseKeys keys = Loosen(*track);
  if (std::any_of(keys.begin(), keys.end(), [](const LooseKey& it) { return it.easing != v1::EASING_LINEAR; }))
    return track;
  LooseKeys kept = {keys.front()};
  // The ends of the spans that are still to be tried, the nearest last.
  std::vector<size_t> ends;
  for (size_t first = 0; first + 1 < keys.size();) {
    if (ends.empty()) ends.push_back(std::min(first + kLongestSpan, keys.size() - 1));
    std::pair<double, size_t> worst{tolerance, first};
    for (size_t key = first + 1; key < ends.back(); ++key) {
      const double miss = Miss(keys[first], keys[key], keys[ends.back()], track->width());
      if (miss > worst.first) worst = {miss, key};
    }
    if (worst.second != first) {
      ends.push_back(worst.second);
      continue;
    }
    kept.push_back(keys[first = ends.back()]);
    ends.pop_back();
  }
  return Tighten(track->width(), kept, likely_rate, track);
}

}  // namespace keyreel
