#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/edit/cut.h"
#include "core/edit/each_track.h"
#include "core/edit/editable.h"
#include "core/edit/heading.h"
#include "core/edit/travellers.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/edit/timeline.h"

namespace keyreel {
namespace {

// In metres and radians: less than this is not travel or turning to be kept.
constexpr double kStill = 1e-6;

// What the root, and whatever travels beside it, end with where that is not what they start with.
absl::StatusOr<std::map<TrackTarget, KeyValue>> PlanTravel(const Clip& clip, const Skeleton& skeleton,
                                                           LoopOptions::Keep keep) {
  std::map<TrackTarget, KeyValue> ends;
  const int root = MainTraveller(clip, skeleton);
  const JointPath path(clip, skeleton, root);
  const WorldTransform first = path.At(0).keyed;
  const WorldTransform last = path.At(clip.length).keyed;
  const glm::dvec3 travel = OnGround(last.position - first.position);
  const double yaw = keep == LoopOptions::kTravelAndTurning ? YawBetween(first.unscaled_basis, last.unscaled_basis) : 0;
  const bool turns = std::abs(yaw) > kStill;
  if (keep == LoopOptions::kNothing || (glm::length(travel) <= kStill && !turns)) return ends;
  const glm::dmat3 turn = glm::mat3_cast(Yaw(yaw));
  for (const int index : Travellers(clip, skeleton, root)) {
    const Joint& joint = skeleton.joints[index];
    // The joints above it end as they start.
    const JointPath::Place start = JointPath(clip, skeleton, index).At(0);
    const glm::dvec3 position = first.position + travel + turn * (start.keyed.position - first.position);
    bool exact = true;
    const Transform local =
        LocalFor(start.parent, joint.scale_inheritance, position, turn * start.keyed.unscaled_basis, exact);
    if (!exact) return UnevenScale(joint.name);
    ends[{joint.name, v1::CHANNEL_TRANSLATION}] = ChannelOf(local, v1::CHANNEL_TRANSLATION);
    if (turns) ends[{joint.name, v1::CHANNEL_ROTATION}] = ChannelOf(local, v1::CHANNEL_ROTATION);
  }
  return ends;
}

KeyValue Turned(const glm::dquat& turn, const KeyValue& value) {
  return ChannelOf({.rotation = glm::quat(turn * glm::dquat(RotationOf(value)))}, v1::CHANNEL_ROTATION);
}

// Adds a growing share of the way from the last key to `goal` to each key from `start` on.
void Spread(const KeyValue& goal, int width, double start, LooseKeys& keys) {
  const KeyValue last = keys.back().value;
  const double span = keys.back().time - start;
  const glm::dquat none(1, 0, 0, 0);
  const glm::dquat turn =
      width == kRotationWidth ? Unit(RotationOf(goal)) * glm::conjugate(Unit(RotationOf(last))) : none;
  for (LooseKey& key : keys) {
    if (key.time < start - kKeyTolerance) continue;
    const double share = key.time <= start + kKeyTolerance ? 0 : (key.time - start) / span;
    if (width == kRotationWidth) {
      if (share == 0) continue;
      for (KeyValue* numbers : {&key.value, &key.in_tangent, &key.out_tangent}) {
        *numbers = Turned(Slerp(none, turn, share), *numbers);
      }
      continue;
    }
    for (int part = 0; part < width; ++part) {
      const double gap = double{goal[part]} - last[part];
      key.value[part] = static_cast<float>(key.value[part] + share * gap);
      if (share > 0) key.in_tangent[part] += static_cast<float>(gap / span);
      key.out_tangent[part] += static_cast<float>(gap / span);
    }
  }
  // The goal's own bits, on the side that a cubic span needs.
  const bool flip = width == kRotationWidth && glm::dot(RotationOf(goal), RotationOf(keys.back().value)) < 0;
  std::transform(goal.begin(), goal.end(), keys.back().value.begin(), [&](float it) { return flip ? 0 - it : it; });
}

bool IsClosed(int width, const KeyValue& last, const KeyValue& goal) {
  if (width == kRotationWidth) return AngleBetween(Unit(RotationOf(last)), Unit(RotationOf(goal))) <= kStill;
  // A goal that was computed has the rounding of its largest number.
  const glm::vec3 wanted(goal[0], goal[1], goal[2]);
  return glm::distance(glm::vec3(last[0], last[1], last[2]), wanted) <=
         std::numeric_limits<float>::epsilon() * glm::length(wanted);
}

}  // namespace

absl::StatusOr<Clip> CloseLoop(const Clip& clip, const Skeleton& skeleton, const LoopOptions& options) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  if (options.blend && !(*options.blend > 2 * kJump && *options.blend <= clip.length + kKeyTolerance)) {
    return Invalid("the loop cannot be closed over ", *options.blend, " s. Give a time above 0, and up to the clip's ",
                   clip.length, " s.");
  }
  Clip result = clip;
  result.settings.set_loop(true);
  if (clip.length <= 2 * kJump) return result;
  const double start = OnFrame(std::max(clip.length - options.blend.value_or(clip.length), 0.0), clip.frame_rate);
  KEYREEL_ASSIGN_OR_RETURN(const auto ends, PlanTravel(clip, skeleton, options.keep));
  const JointIndex index = IndexJoints(skeleton);
  const auto goal_of = [&](const Track& track, const TrackRole& role) {
    if (role.target == nullptr || role.in_layer) return KeyedValue(track, 0, role.holds);
    const auto& [joint, channel] = *role.target;
    if (ends.contains(*role.target)) return ends.at(*role.target);
    const bool waits = role.starts_late && track.times().front() > kKeyTolerance;
    return waits ? ChannelOf(skeleton.joints[index.at(joint)].rest, channel) : KeyedValue(track, 0, role.holds);
  };
  const auto close = [&](const TrackPtr& track, const TrackRole& role) -> absl::StatusOr<TrackPtr> {
    const KeyValue goal = goal_of(*track, role);
    const double begins = role.starts_late ? track->times().front() : 0;
    if (IsClosed(track->width(), KeyedValue(*track, clip.length, role.holds), goal) || begins > clip.length)
      return track;
    // A track that starts on the last frame has no time to return in.
    if (begins > clip.length - 2 * kJump) return nullptr;
    const double from = std::max(start, begins);
    KEYREEL_ASSIGN_OR_RETURN(LooseKeys keys, DivideAt(*track, {from, clip.length}, role.holds, clip.frame_rate));
    std::erase_if(keys, [&](const LooseKey& key) { return key.time > clip.length + kKeyTolerance; });
    Spread(goal, track->width(), from, keys);
    return Tighten(track->width(), keys, clip.frame_rate, track);
  };
  KEYREEL_RETURN_IF_ERROR(ChangeEachTrack(result, close));
  return FinishEdit(clip, skeleton, std::move(result));
}

}  // namespace keyreel
