#include "core/cook/frames.h"

#include <algorithm>
#include <cmath>

#include "core/codec/compressed/lattice.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

static_assert(kSampleTolerance == kKeyTolerance);

// Far enough from a key not to be taken for it.
constexpr double kClear = 2.5 * kKeyTolerance;

absl::StatusOr<Timeline> EvenFrames(const Clip& clip, const CompressOptions& options) {
  Timeline timeline{.length = clip.length};
  if (clip.length <= kSampleTolerance) return timeline;
  if (!options.frame_count) timeline.rate = options.frame_rate.value_or(clip.frame_rate);
  const double intervals =
      timeline.rate ? std::ceil((clip.length - kClear) * timeline.rate->PerSecond()) : *options.frame_count - 1;
  if (intervals >= kMaxKeysPerTrack) {
    return Invalid("the clip has ", intervals + 1, " frames, and the most that can be compressed is ", kMaxKeysPerTrack,
                   ". Lower its frame rate, or split it.");
  }
  timeline.frames = static_cast<uint32_t>(std::max(intervals, 1.0)) + 1;
  if (timeline.frames > 2 && timeline.FrameTime(1) < 4 * kClear) {
    return Invalid("the clip has more than 100000 frames a second. Lower its frame rate.");
  }
  if (timeline.frames == 2) timeline.rate.reset();
  return timeline;
}

double NearestFrame(const Timeline& timeline, double time) {
  if (timeline.frames == 1 || time >= timeline.length) return timeline.FrameTime(timeline.frames - 1);
  const auto before = static_cast<uint32_t>(std::clamp(time / timeline.FrameTime(1), 0.0, timeline.frames - 2.0));
  const double early = timeline.FrameTime(before);
  const double late = timeline.FrameTime(before + 1);
  return time - early <= late - time ? early : late;
}

// The source plays the far side at `time`, and the near side at `before`.
struct Jump {
  double time;
  double before;
};

// Finds what even frames would miss.
class KeySurvey {
 public:
  explicit KeySurvey(const Timeline& timeline) : timeline_(timeline) {}

  void AddTrack(const Track& track, bool stepped) {
    const KeyTimes& times = track.times();
    const bool on_frames = times.regular() && times.front() == 0 && times.rate() == timeline_.rate;
    if (on_frames && !stepped && glides_ && track.keys().easings == std::vector{v1::EASING_LINEAR}) return;
    for (size_t key = 0; key < track.size(); ++key) {
      if (!on_frames) AddKey(times[key]);
      const v1::Easing easing = stepped ? v1::EASING_STEP : track.easing(key);
      if (key + 1 < track.size() && (easing == v1::EASING_CUBIC || track.value(key) != track.value(key + 1))) {
        AddSpan(easing, times[key], times[key + 1]);
      }
    }
    Tidy();
  }

  void AddJumpAt(double time) {
    const double frame = NearestFrame(timeline_, time);
    AddJump({std::abs(frame - time) <= kKeyTolerance ? frame : time, time - 1.5 * kKeyTolerance});
  }

  // Whether anything changes other than by jumping.
  bool glides() const { return glides_; }

  std::vector<Jump> TakeJumps() {
    Tidy(0);
    return std::move(jumps_);
  }

  std::vector<double> TakeKeys() {
    Tidy(0);
    return std::move(keys_);
  }

 private:
  void AddKey(double time) {
    if (time > 0 && time < timeline_.length && std::abs(NearestFrame(timeline_, time) - time) > kClear) {
      keys_.push_back(time);
    }
  }

  void AddSpan(v1::Easing easing, double start, double end) {
    if (easing == v1::EASING_STEP || easing == v1::EASING_ROBLOX_CONSTANT_OUT) return AddJumpAt(end);
    if (easing == v1::EASING_ROBLOX_CONSTANT_IN) return AddJumpAfter(start);
    if (easing != v1::EASING_ROBLOX_CONSTANT_IN_OUT) {
      glides_ = true;
      return;
    }
    // Rounding decides which side a frame at the very middle is on.
    const double middle = (start + end) / 2;
    const double frame = NearestFrame(timeline_, middle);
    if (std::abs(frame - middle) > kClear) return AddJump({middle + kKeyTolerance, middle - kKeyTolerance});
    if ((frame - start) / (end - start) >= 0.5) return AddJump({frame, middle - kKeyTolerance});
    AddJump({frame + kClear + kKeyTolerance, frame});
  }

  void AddJumpAfter(double time) { AddJump({time + kClear, time}); }

  void AddJump(Jump jump) {
    if (jump.time > kSampleTolerance && jump.time <= timeline_.length) jumps_.push_back(jump);
  }

  // Tracks mostly share their times, so repeats are removed whenever the lists have doubled.
  void Tidy() { Tidy(2 * tidy_size_); }
  void Tidy(size_t above) {
    if (jumps_.size() + keys_.size() <= above) return;
    std::ranges::sort(jumps_, {}, [](const Jump& jump) { return std::pair(jump.time, jump.before); });
    const auto same = [](const Jump& a, const Jump& b) { return b.time - a.time <= kKeyTolerance; };
    jumps_.erase(std::unique(jumps_.begin(), jumps_.end(), same), jumps_.end());
    std::ranges::sort(keys_);
    keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
    tidy_size_ = jumps_.size() + keys_.size();
  }

  const Timeline& timeline_;
  bool glides_ = false;
  std::vector<Jump> jumps_;
  std::vector<double> keys_;
  size_t tidy_size_ = 0;
};

KeySurvey Survey(const Timeline& timeline, const Clip& clip) {
  KeySurvey survey(timeline);
  const bool stepped = clip.settings.interpolation() == v1::INTERPOLATION_STEP;
  for (const auto& [target, track] : clip.tracks) {
    survey.AddTrack(*track, stepped);
    if (clip.tracks_start_at_first_key) survey.AddJumpAt(track->times().front());
  }
  for (const KeyLayer& layer : clip.layers) {
    if (layer.muted) continue;
    for (const auto& [target, track] : layer.tracks) survey.AddTrack(*track, stepped);
  }
  for (const auto& [name, curve] : clip.curves) survey.AddTrack(*curve, false);
  return survey;
}

std::optional<double> AnchorTime(const Clip& clip) {
  if (clip.settings.additive_anim_type() == v1::ADDITIVE_TYPE_NONE ||
      clip.settings.ref_pose_type() != v1::BASE_POSE_LOCAL_ANIM_FRAME) {
    return std::nullopt;
  }
  return std::clamp(clip.frame_rate.Seconds(clip.settings.ref_frame_index()), 0.0, clip.length);
}

// Fills in all but the poses and curves.
void PlaceSamples(const Clip& clip, bool resampled, Frames& frames) {
  Timeline& timeline = frames.timeline;
  KeySurvey survey = Survey(timeline, clip);
  timeline.stepped = !survey.glides();
  // Each sample's time, and when it is taken.
  std::vector<std::pair<double, double>> samples;
  const auto add_off_frame = [&](double time) {
    if (std::abs(NearestFrame(timeline, time) - time) > kSampleTolerance) samples.emplace_back(time, time);
  };
  // Fewer frames were asked for, and a clip that only jumps would get them all back.
  if (!(resampled && timeline.stepped)) {
    for (const Jump& jump : survey.TakeJumps()) {
      if (!timeline.stepped) samples.emplace_back(jump.time, jump.before);
      add_off_frame(jump.time);
    }
  }
  const std::optional<double> anchor = AnchorTime(clip);
  const auto at_anchor = [&](const auto& sample) { return std::abs(sample.first - *anchor) <= kSampleTolerance; };
  if (anchor && std::ranges::none_of(samples, at_anchor)) add_off_frame(*anchor);
  std::ranges::sort(samples);
  for (const auto& sample : samples) timeline.extras.push_back(sample.first);

  for (uint32_t frame = 0; frame < timeline.frames; ++frame) {
    samples.emplace_back(timeline.FrameTime(frame), timeline.FrameTime(frame));
  }
  std::inplace_merge(samples.begin(), samples.end() - timeline.frames, samples.end());
  for (const auto& sample : samples) frames.times.push_back(sample.second);
  if (anchor) frames.anchor = SampleFinder(timeline).Find(*anchor).sample;
  frames.skipped_keys = survey.TakeKeys();
}

}  // namespace

absl::StatusOr<Frames> SampleFrames(const Skeleton& skeleton, const Clip& clip, const ClipSampler& sampler,
                                    const CompressOptions& options) {
  Frames frames{.joints = skeleton.joints.size()};
  KEYREEL_ASSIGN_OR_RETURN(frames.timeline, EvenFrames(clip, options));
  PlaceSamples(clip, options.frame_rate || options.frame_count, frames);
  KEYREEL_RETURN_IF_ERROR(CheckStreamSize(frames.size(), frames.joints, clip.curves.size()));

  std::vector<Transform> rest = RestPose(skeleton);
  for (Transform& joint : rest) joint.rotation = glm::normalize(glm::dquat(joint.rotation));
  frames.poses.reserve(frames.size() * frames.joints);
  frames.curves.assign(clip.curves.size(), std::vector<float>(frames.size()));
  std::vector<float> values(clip.curves.size());
  for (size_t sample = 0; sample < frames.size(); ++sample) {
    frames.poses.insert(frames.poses.end(), rest.begin(), rest.end());
    sampler.SamplePose(frames.times[sample], {&frames.poses[sample * frames.joints], frames.joints});
    sampler.SampleCurves(frames.times[sample], absl::MakeSpan(values));
    for (size_t curve = 0; curve < values.size(); ++curve) frames.curves[curve][sample] = values[curve];
  }
  return frames;
}

}  // namespace keyreel
