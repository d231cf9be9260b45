#include "keyreel/edit/bind.h"

#include <string>
#include <utility>
#include <vector>

#include "core/edit/build.h"
#include "core/edit/rest_frame.h"
#include "core/model/clip_rules.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel {
namespace {

constexpr double kRestMetres = 1e-4;
constexpr double kRestDegrees = 0.01;
constexpr float kRestScaleFraction = 1e-4F;

bool SameScale(const glm::vec3& a, const glm::vec3& b) {
  return glm::all(glm::lessThanEqual(glm::abs(a - b), kRestScaleFraction * glm::abs(a)));
}

// `track`, after a key at time 0 that holds `held` until the track starts.
absl::StatusOr<TrackPtr> HoldUntilFirstKey(const Track& track, absl::Span<const float> held, FrameRate rate) {
  Keys keys = track.keys();
  std::vector<double> times = {0};
  keys.easings = {v1::EASING_STEP};
  for (size_t key = 0; key < track.size(); ++key) {
    times.push_back(track.times()[key]);
    keys.easings.push_back(track.easing(key));
  }
  keys.times = KeyTimes::Listed(std::move(times), rate);
  keys.values.insert(keys.values.begin(), held.begin(), held.end());
  if (!keys.in_tangents.empty()) {
    keys.in_tangents.insert(keys.in_tangents.begin(), held.size(), 0);
    keys.out_tangents.insert(keys.out_tangents.begin(), held.size(), 0);
  }
  return Track::Create(track.width(), std::move(keys));
}

absl::Status KeepRest(const Skeleton& from, const Skeleton& to, Clip& clip) {
  for (const auto& [target, rest] : RestTracks(from, to)) {
    const auto [entry, added] = clip.tracks.emplace(target, rest);
    TrackPtr& track = entry->second;
    if (added || !clip.tracks_start_at_first_key || track->times().front() <= kKeyTolerance) continue;
    absl::StatusOr<TrackPtr> held = HoldUntilFirstKey(*track, rest->value(0), clip.frame_rate);
    if (!held.ok()) {
      return absl::FailedPreconditionError(absl::StrCat(
          Describe(target), " starts late, so it needs one more key to keep its motion on a skeleton with ",
          "another rest pose, but then ", held.status().message()));
    }
    track = *std::move(held);
  }
  return absl::OkStatus();
}

absl::Status ApplyDeltas(const Skeleton& to, Clip& clip) {
  const JointIndex joints = IndexJoints(to);
  for (auto& [target, track] : clip.tracks) {
    const Transform& rest = to.joints[joints.at(target.joint)].rest;
    if (rest == Transform{}) continue;
    KEYREEL_ASSIGN_OR_RETURN(track, About(Describe(target), ApplyToRest(rest, target.channel, track->keys())));
  }
  return absl::OkStatus();
}

}  // namespace

bool SameRest(const Skeleton& from, const Skeleton& to) {
  const JointIndex joints = IndexJoints(to);
  const std::vector<WorldTransform> from_world = WorldRest(from);
  const std::vector<WorldTransform> to_world = WorldRest(to);
  for (size_t index = 0; index < from.joints.size(); ++index) {
    const Joint& joint = from.joints[index];
    const int other = joints.at(joint.name);
    const bool same =
        glm::distance(from_world[index].position, to_world[other].position) <= kRestMetres &&
        glm::degrees(AngleBetween(from_world[index].rotation, to_world[other].rotation)) <= kRestDegrees &&
        SameScale(joint.rest.scale, to.joints[other].rest.scale);
    if (!same) return false;
  }
  return true;
}

std::map<TrackTarget, TrackPtr> RestTracks(const Skeleton& from, const Skeleton& to) {
  std::map<TrackTarget, TrackPtr> tracks;
  if (from.placeholder) return tracks;
  const JointIndex joints = IndexJoints(to);
  for (const Joint& joint : from.joints) {
    const Transform& other = to.joints[joints.at(joint.name)].rest;
    for (const v1::Channel channel : kChannels) {
      if (ChannelOf(joint.rest, channel) == ChannelOf(other, channel)) continue;
      Keys keys;
      AppendChannel(joint.rest, channel, keys.values);
      // A valid rest is a valid key.
      tracks[{joint.name, channel}] = Track::Create(WidthOf(channel), std::move(keys)).value();
    }
  }
  return tracks;
}

absl::StatusOr<Clip> Bind(const Clip& clip, const Skeleton& from, const Skeleton& to) {
  KEYREEL_RETURN_IF_ERROR(CheckFit(from, to));
  Clip bound = clip;
  KEYREEL_RETURN_IF_ERROR(from.placeholder ? ApplyDeltas(to, bound) : KeepRest(from, to, bound));
  KEYREEL_RETURN_IF_ERROR(Validate(bound, to));
  return bound;
}

}  // namespace keyreel
