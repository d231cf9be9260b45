#include "core/edit/heading.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "core/edit/axes.h"
#include "core/edit/refit.h"
#include "core/edit/travellers.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"

namespace keyreel {
namespace {

// The cosine of half the tilt beyond which a joint faces no way: 120 degrees.
constexpr double kUpsideDown = 0.5;
// The sine of half the tilt that is no more than an exporter's rounding.
constexpr double kLevel = 1e-4;

// In the world's axes. WorldTransform::rotation would have it backwards under a negative scale.
glm::dquat TurnBetween(const glm::dmat3& from, const glm::dmat3& to) {
  const glm::dquat none(1, 0, 0, 0);
  return TurnOf(Axes(to, none)) * glm::conjugate(TurnOf(Axes(from, none)));
}

bool Tilts(const Clip& clip, const Skeleton& skeleton, int joint) {
  const auto track = clip.tracks.find({skeleton.joints[joint].name, v1::CHANNEL_ROTATION});
  if (track == clip.tracks.end()) return false;
  const JointPath path(clip, skeleton, joint);
  for (size_t key = 0; key < track->second->size(); ++key) {
    const glm::dquat turn =
        TurnBetween(path.rest().unscaled_basis, path.At(track->second->times()[key]).world.unscaled_basis);
    if (std::hypot(turn.x, turn.z) > kLevel) return true;
  }
  return false;
}

double YawOf(const glm::dquat& turn) { return std::remainder(2 * std::atan2(turn.y, turn.w), 2 * std::numbers::pi); }

}  // namespace

double YawBetween(const glm::dmat3& from, const glm::dmat3& to) { return YawOf(TurnBetween(from, to)); }

absl::StatusOr<TrackPtr> HeadingCurve(const Clip& clip, const JointPath& path) {
  const auto turn_at = [&](double seconds) {
    const glm::dquat turn = TurnBetween(path.rest().unscaled_basis, path.At(seconds).world.unscaled_basis);
    return ChannelOf({.rotation = glm::quat(turn)}, v1::CHANNEL_ROTATION);
  };
  KEYREEL_ASSIGN_OR_RETURN(const LooseKeys turns,
                           RefitKeys(clip, {kRotationWidth, path.Sources(v1::CHANNEL_ROTATION)}, turn_at));
  LooseKeys keys;
  double heading = 0;
  const auto add = [&](double time, const KeyValue& value, v1::Easing easing) {
    const glm::dquat turn = Unit(RotationOf(value));
    if (std::hypot(turn.y, turn.w) < kUpsideDown) return;
    heading += YawOf(Yaw(-heading) * turn);
    keys.push_back({time, {static_cast<float>(heading)}, easing});
  };
  for (size_t key = 0; key < turns.size(); ++key) {
    const LooseKey& turn = turns[key];
    const bool cubic = turn.easing == v1::EASING_CUBIC;
    add(turn.time, turn.value, cubic ? v1::EASING_LINEAR : turn.easing);
    // A cubic span's tangents are not the heading's, so lines follow it.
    constexpr int kLines = 4;
    for (int line = 1; cubic && key + 1 < turns.size() && line < kLines; ++line) {
      const double time = std::lerp(turn.time, turns[key + 1].time, static_cast<double>(line) / kLines);
      add(time, turn_at(time), v1::EASING_LINEAR);
    }
  }
  if (keys.empty()) keys.emplace_back();
  return Tighten(kCurveWidth, keys, clip.frame_rate, nullptr);
}

int FacingJoint(const Clip& clip, const Skeleton& skeleton, int root) {
  if (Tilts(clip, skeleton, root)) return root;
  return HipsUnder(clip, skeleton, root).value_or(root);
}

}  // namespace keyreel
