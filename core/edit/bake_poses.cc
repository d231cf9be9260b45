#include "core/edit/bake_poses.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/edit/editable.h"
#include "core/edit/key_plan.h"
#include "core/edit/refit.h"
#include "core/edit/rest_frame.h"
#include "core/model/clip_rules.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

// In metres, or of a rotation's or scale's numbers. A smaller change is rounding.
constexpr double kStill = 2e-6;
// A frame that is nearer than this share of a frame to a key adds nothing.
constexpr double kNearKey = 0.1;

bool Jumps(v1::Easing easing) {
  return easing == v1::EASING_STEP || easing == v1::EASING_ROBLOX_CONSTANT_IN ||
         easing == v1::EASING_ROBLOX_CONSTANT_OUT || easing == v1::EASING_ROBLOX_CONSTANT_IN_OUT;
}

std::optional<std::vector<PlannedKey>> PlanFrames(const Clip& clip, size_t limit) {
  std::vector<PlannedTrack> tracks;
  tracks.reserve(clip.tracks.size());
  for (const auto& [target, track] : clip.tracks) tracks.push_back({track.get(), clip.tracks_start_at_first_key});
  for (const KeyLayer& layer : clip.layers) {
    for (const auto& [target, track] : layer.tracks) {
      if (!layer.muted) tracks.push_back({track.get()});
    }
  }
  const std::optional<KeyPlan> plan = PlanKeys(tracks, true, clip.frame_rate, limit);
  if (!plan) return std::nullopt;
  std::vector<PlannedKey> keys(1);
  const double rate = clip.frame_rate.PerSecond();
  for (const PlannedKey& key : plan->keys) {
    const double end = std::min(key.time, clip.length);
    const double start = keys.back().time;
    if (end > start + kKeyTolerance) {
      const bool holds = HoldsKeys(clip) || Jumps(keys.back().easing);
      if (static_cast<double>(keys.size()) + (holds ? 1 : (end - start) * rate) > static_cast<double>(limit)) return {};
      const auto first = static_cast<int64_t>(std::ceil(start * rate + kNearKey));
      for (int64_t frame = first; !holds && static_cast<double>(frame) < end * rate - kNearKey; ++frame) {
        const double time = clip.frame_rate.Seconds(frame);
        if (time > keys.back().time && time < end) keys.push_back({time});
      }
      keys.push_back({end});
    }
    keys.back().easing = Jumps(key.easing) ? key.easing : v1::EASING_LINEAR;
  }
  return keys;
}

// One channel's keys. It holds only the first until one differs.
class Recorder {
 public:
  Recorder(v1::Channel channel, double unit) : channel_(channel), width_(WidthOf(channel)), unit_(unit) {}

  void Add(Transform local) {
    if (count_ > 0 && channel_ == v1::CHANNEL_ROTATION) {
      const absl::Span<const float> last = absl::MakeSpan(values_).last(width_);
      if (glm::dot(RotationOf(last), local.rotation) < 0) local.rotation = -local.rotation;
    }
    ++count_;
    if (still() && IsFirst(local)) return;
    for (size_t at = values_.size(); at < (count_ - 1) * width_; ++at) values_.push_back(values_[at - width_]);
    AppendChannel(local, channel_, values_);
  }

  bool StaysAt(Transform local) const {
    local.rotation = glm::quat(Unit(local.rotation));
    return still() && (IsFirst(local) || IsFirst({local.translation, -local.rotation, local.scale}));
  }

  absl::StatusOr<TrackPtr> Finish(const Keys& timing) {
    Keys keys = still() ? Keys() : timing;
    keys.values = std::move(values_);
    return Track::Create(WidthOf(channel_), std::move(keys));
  }

 private:
  bool still() const { return values_.size() == width_; }

  bool IsFirst(const Transform& local) const {
    const KeyValue value = ChannelOf(local, channel_);
    for (size_t at = 0; at < width_; ++at) {
      if (!(std::abs(value[at] - values_[at]) * unit_ < kStill)) return false;
    }
    return true;
  }

  v1::Channel channel_;
  size_t width_;
  double unit_;
  size_t count_ = 0;
  std::vector<float> values_;
};

}  // namespace

absl::StatusOr<std::map<TrackTarget, TrackPtr>> BakePoses(const Clip& clip, const Skeleton& skeleton,
                                                          const std::vector<bool>& driven,
                                                          absl::FunctionRef<std::vector<Transform>(double)> pose_at) {
  const size_t limit = std::min<size_t>(kMaxKeysPerTrack, kMaxClipBytes / sizeof(Transform) / skeleton.joints.size());
  const std::optional<std::vector<PlannedKey>> plan = PlanFrames(clip, limit);
  if (!plan) return Invalid("a key on every frame would make more than ", limit, " for each joint. Trim the clip.");
  std::vector<Recorder> recorders;
  for (const double unit : TranslationUnits(skeleton)) {
    for (const v1::Channel channel : kChannels)
      recorders.emplace_back(channel, channel == v1::CHANNEL_TRANSLATION ? unit : 1);
  }
  Keys timing;
  std::vector<double> times;
  for (const PlannedKey& key : *plan) {
    times.push_back(key.time);
    timing.easings.push_back(key.easing);
    const std::vector<Transform> pose = pose_at(key.time);
    for (size_t at = 0; at < recorders.size(); ++at) recorders[at].Add(pose[at / kChannels.size()]);
  }
  timing.times = KeyTimes::Listed(std::move(times), clip.frame_rate);
  std::map<TrackTarget, TrackPtr> tracks;
  for (size_t at = 0; at < recorders.size(); ++at) {
    const size_t joint = at / kChannels.size();
    const TrackTarget target{skeleton.joints[joint].name, kChannels[at % kChannels.size()]};
    const bool wanted = driven[joint] && target.channel == v1::CHANNEL_ROTATION;
    if (!wanted && recorders[at].StaysAt(skeleton.joints[joint].rest)) continue;
    KEYREEL_ASSIGN_OR_RETURN(tracks[target], About(Describe(target), recorders[at].Finish(timing)));
  }
  return tracks;
}

}  // namespace keyreel
