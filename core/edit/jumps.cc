#include "core/edit/jumps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "core/edit/editable.h"
#include "core/model/dependency_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

using Segments = google::protobuf::RepeatedPtrField<v1::Segment>;

// Far enough from a jump not to be taken for it.
constexpr double kMargin = 2.5 * kKeyTolerance;

struct Jump {
  double time = 0;
  // The seconds to a time that shows the value on its other side. It is negative if `time` shows the later value.
  double across = -kMargin;

  bool operator<(const Jump& other) const { return std::pair(time, across) < std::pair(other.time, other.across); }
};

using Jumps = std::set<Jump>;

void AddSteps(const Track& track, bool holds, Jumps& jumps) {
  for (size_t key = 0; key + 1 < track.size(); ++key) {
    if (track.value(key) == track.value(key + 1)) continue;
    const v1::Easing easing = holds ? v1::EASING_STEP : track.easing(key);
    const double start = track.times()[key];
    const double end = track.times()[key + 1];
    if (easing == v1::EASING_STEP || easing == v1::EASING_ROBLOX_CONSTANT_OUT) jumps.insert({end});
    if (easing == v1::EASING_ROBLOX_CONSTANT_IN) jumps.insert({start, kMargin});
    // Rounding decides which side the very middle shows.
    if (easing == v1::EASING_ROBLOX_CONSTANT_IN_OUT) jumps.insert({std::midpoint(start, end) + kKeyTolerance});
  }
}

Jumps StepsOf(const Clip& clip) {
  Jumps jumps;
  for (const auto& [target, track] : clip.tracks) {
    AddSteps(*track, HoldsKeys(clip), jumps);
    const double first = track->times().front();
    if (clip.tracks_start_at_first_key && first > kMargin) jumps.insert({first});
  }
  for (const KeyLayer& layer : clip.layers) {
    for (const auto& [target, track] : layer.tracks) {
      if (!layer.muted) AddSteps(*track, HoldsKeys(clip), jumps);
    }
  }
  for (const auto& [name, curve] : clip.curves) AddSteps(*curve, false, jumps);
  return jumps;
}

// In the track's own seconds, without its two ends unless a step is there.
absl::StatusOr<Jumps> JumpsOf(const Segments& segments, const Dependencies& dependencies, Survey& survey) {
  Jumps jumps;
  double begin = 0;
  for (const v1::Segment& segment : segments) {
    KEYREEL_ASSIGN_OR_RETURN(const Facts facts, survey.Of(segment.clip()));
    const SegmentSpan span = SpanOf(segment, facts);
    const Dependency& part = *dependencies.at(segment.clip().digest());
    KEYREEL_ASSIGN_OR_RETURN(
        const Jumps inner,
        part.clip ? StepsOf(*part.clip) : JumpsOf(part.composition->composite().segments(), dependencies, survey));
    KEYREEL_RETURN_IF_ERROR(
        CheckCount(jumps.size() + (inner.size() + 1) * segment.loops(), kMaxKeysPerTrack / 2, "cuts and steps"));
    if (segment.gap() > 0 && begin > 0) jumps.insert({begin});
    begin += segment.gap() - segment.crossfade();
    for (uint32_t pass = 0; pass < segment.loops(); ++pass) {
      if (begin > 0) jumps.insert({begin});
      for (const Jump& jump : inner) {
        if (jump.time < span.start - kKeyTolerance || jump.time > span.end + kKeyTolerance) continue;
        const double across = jump.across / span.rate;
        jumps.insert({begin + (jump.time - (span.rate > 0 ? span.start : span.end)) / span.rate,
                      std::copysign(std::max(std::abs(across), kMargin), across)});
      }
      begin += span.length / segment.loops();
    }
  }
  return jumps;
}

}  // namespace

bool HasSteps(const Clip& clip) { return !StepsOf(clip).empty(); }

absl::StatusOr<std::vector<double>> TimesAroundJumps(const Bundle& bundle, const std::string& slot, double length) {
  const Segments* segments = &bundle.composition->composite().segments();
  for (const v1::Slot& each : bundle.composition->montage().slots()) {
    if (each.name() == slot || (slot.empty() && segments->empty())) segments = &each.segments();
  }
  for (const v1::Character& only : bundle.composition->shot().characters()) segments = &only.segments();
  Survey survey(bundle.dependencies);
  KEYREEL_ASSIGN_OR_RETURN(const Jumps jumps, JumpsOf(*segments, bundle.dependencies, survey));
  std::set<double> wanted;
  for (const Jump& jump : jumps) wanted.insert({jump.time, jump.time + jump.across});
  std::vector<double> times = {0};
  for (const double time : wanted) {
    if (time > times.back() + kMargin / 2 && time < length - kMargin / 2) times.push_back(time);
  }
  if (length > 0) times.push_back(length);
  return times;
}

}  // namespace keyreel
