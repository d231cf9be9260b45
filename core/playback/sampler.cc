#include "keyreel/playback/sampler.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/model/narrow.h"
#include "core/playback/easing.h"
#include "core/playback/rotation.h"

namespace keyreel {
namespace {

// Where a time falls in a track: on `key` if `fraction` is 0, and otherwise that far towards the next.
struct Place {
  size_t key = 0;
  double fraction = 0;
  // The seconds between the two keys.
  double span = 0;
};

Place Locate(const KeyTimes& times, double seconds) {
  const size_t next = times.CountUpTo(seconds);
  if (next == 0) return {};
  if (next == times.size()) return {.key = next - 1};
  const double start = times[next - 1];
  const double end = times[next];
  const double since = seconds - start;
  const double until = end - seconds;
  if (std::min(since, until) <= kKeyTolerance) return {.key = since <= until ? next - 1 : next};
  return {.key = next - 1, .fraction = since / (end - start), .span = end - start};
}

void WriteRotation(const glm::dquat& rotation, absl::Span<float> value) {
  value[0] = static_cast<float>(rotation.x);
  value[1] = static_cast<float>(rotation.y);
  value[2] = static_cast<float>(rotation.z);
  value[3] = static_cast<float>(rotation.w);
}

void WriteKey(const Track& track, size_t key, absl::Span<float> value) {
  const absl::Span<const float> numbers = track.value(key);
  if (track.width() == kRotationWidth) return WriteRotation(Unit(RotationOf(numbers)), value);
  std::copy(numbers.begin(), numbers.end(), value.begin());
}

void WriteHermite(const Track& track, const Place& place, absl::Span<float> value) {
  const Keys& keys = track.keys();
  const size_t width = track.width();
  const double t = place.fraction;
  const double blend = t * t * (3 - 2 * t);
  const double leaving = place.span * t * (1 - t) * (1 - t);
  const double arriving = place.span * t * t * (t - 1);
  std::array<double, kRotationWidth> sum{};
  for (size_t part = 0; part < width; ++part) {
    const size_t from = place.key * width + part;
    const size_t to = from + width;
    sum[part] = std::lerp(double{keys.values[from]}, double{keys.values[to]}, blend) +
                leaving * keys.out_tangents[from] + arriving * keys.in_tangents[to];
  }
  if (width != kRotationWidth) {
    std::transform(sum.begin(), sum.begin() + width, value.begin(), Narrow);
    return;
  }
  const glm::dquat rotation(sum[3], sum[0], sum[1], sum[2]);
  const double length = glm::length(rotation);
  // The curve from a rotation to its negation, which is the same rotation, passes through zero.
  if (length == 0) return WriteKey(track, place.key, value);
  WriteRotation(rotation / length, value);
}

void WriteBlend(const Track& track, size_t key, double alpha, absl::Span<float> value) {
  if (alpha == 0 || alpha == 1) return WriteKey(track, alpha == 0 ? key : key + 1, value);
  const absl::Span<const float> from = track.value(key);
  const absl::Span<const float> to = track.value(key + 1);
  if (track.width() == kRotationWidth) {
    return WriteRotation(Slerp(Unit(RotationOf(from)), Unit(RotationOf(to)), alpha), value);
  }
  for (size_t part = 0; part < from.size(); ++part) {
    value[part] = Narrow(std::lerp(double{from[part]}, double{to[part]}, alpha));
  }
}

void SampleJointTrack(const Track& track, double seconds, bool step, std::array<float, kRotationWidth>& value) {
  const absl::Span<float> numbers(value.data(), track.width());
  if (step) return WriteKey(track, Locate(track.times(), seconds).key, numbers);
  SampleTrack(track, seconds, numbers);
}

// local * offset, one channel at a time. The translation has to come first, as it is in the axes before the offset.
void Offset(v1::Channel channel, const std::array<float, kRotationWidth>& value, Transform& local) {
  const glm::vec3 vector(value[0], value[1], value[2]);
  if (channel == v1::CHANNEL_TRANSLATION) local.translation += glm::quat(Unit(local.rotation)) * (local.scale * vector);
  if (channel == v1::CHANNEL_ROTATION) local.rotation = glm::quat(Unit(local.rotation)) * RotationOf(value);
  if (channel == v1::CHANNEL_SCALE) local.scale *= vector;
}

// NaN is read as the start.
double Clamp(double seconds, double length) { return seconds > 0 ? std::min(seconds, length) : 0; }

}  // namespace

void SampleTrack(const Track& track, double seconds, absl::Span<float> value) {
  const Place place = Locate(track.times(), seconds);
  if (place.fraction == 0) return WriteKey(track, place.key, value);
  const v1::Easing easing = track.easing(place.key);
  if (easing == v1::EASING_CUBIC) return WriteHermite(track, place, value);
  WriteBlend(track, place.key, Ease(easing, place.fraction), value);
}

ClipSampler::ClipSampler(const Skeleton& skeleton, const Clip& clip, Options options)
    : length_(clip.length), tracks_start_at_first_key_(clip.tracks_start_at_first_key), step_(options.step) {
  const JointIndex joints = IndexJoints(skeleton);
  const auto bind = [&](const std::map<TrackTarget, TrackPtr>& tracks, std::vector<BoundTrack>& bound) {
    for (const auto& [target, track] : tracks) {
      const auto joint = joints.find(target.joint);
      if (joint != joints.end()) bound.push_back({joint->second, target.channel, track});
    }
  };
  bind(clip.tracks, tracks_);
  for (const KeyLayer& layer : clip.layers) {
    if (options.layers && !layer.muted) bind(layer.tracks, offsets_);
  }
  for (const auto& [name, curve] : clip.curves) {
    curve_names_.push_back(name);
    curves_.push_back(curve);
  }
}

void ClipSampler::SamplePose(double seconds, absl::Span<Transform> pose) const {
  seconds = Clamp(seconds, length_);
  std::array<float, kRotationWidth> value{};
  for (const auto& [joint, channel, track] : tracks_) {
    if (tracks_start_at_first_key_ && track->times().front() - seconds > kKeyTolerance) continue;
    SampleJointTrack(*track, seconds, step_, value);
    Transform& local = pose[joint];
    if (channel == v1::CHANNEL_ROTATION) {
      local.rotation = RotationOf(value);
    } else {
      (channel == v1::CHANNEL_TRANSLATION ? local.translation : local.scale) = {value[0], value[1], value[2]};
    }
  }
  for (const auto& [joint, channel, track] : offsets_) {
    SampleJointTrack(*track, seconds, step_, value);
    Offset(channel, value, pose[joint]);
  }
}

void ClipSampler::SampleCurves(double seconds, absl::Span<float> values) const {
  seconds = Clamp(seconds, length_);
  for (size_t curve = 0; curve < curves_.size(); ++curve) {
    SampleTrack(*curves_[curve], seconds, values.subspan(curve, 1));
  }
}

std::vector<Transform> RestPose(const Skeleton& skeleton) {
  std::vector<Transform> pose;
  pose.reserve(skeleton.joints.size());
  for (const Joint& joint : skeleton.joints) pose.push_back(joint.rest);
  return pose;
}

}  // namespace keyreel
