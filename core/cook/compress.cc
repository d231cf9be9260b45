#include "keyreel/cook/compress.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "core/codec/compressed/stream.h"
#include "core/cook/error_meter.h"
#include "core/cook/frames.h"
#include "core/cook/joint_fit.h"
#include "core/cook/pack.h"
#include "core/cook/quantize.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// A rotation in float32 is off by about this many radians, after the sampler's arithmetic.
constexpr double kFloatRadians = 0x1p-21;

// In metres. Beyond it, squares of lengths would overflow float32.
constexpr double kLargestLength = 1e9;

absl::Status CheckOptions(const CompressOptions& options) {
  if (!(options.max_error >= 0 && options.max_error <= kLargestLength)) {
    return Invalid("the largest error is ", options.max_error, " m. Give a length such as 0.0001.");
  }
  if (!(options.shell_distance >= 1e-6 && options.shell_distance <= kLargestLength)) {
    return Invalid("the shell is ", options.shell_distance, " m from its joint. Give a length such as 0.03.");
  }
  if (!(options.max_curve_error >= 0 && options.max_curve_error <= kLargestLength)) {
    return Invalid("the largest error of a curve is ", options.max_curve_error, ". Give a number such as 0.001.");
  }
  if (options.layout != v1::LAYOUT_RUNTIME && options.layout != v1::LAYOUT_PACKED) {
    return Invalid("the layout is unspecified. Give runtime or packed.");
  }
  if (options.frame_rate && options.frame_count) return Invalid("give a frame rate or a frame count, but not both.");
  if (options.frame_rate && (options.frame_rate->numerator == 0 || options.frame_rate->denominator == 0)) {
    return Invalid("the frame rate has a zero in it. Give a rate such as 30/1.");
  }
  if (options.frame_count && *options.frame_count < 2)
    return Invalid("a clip needs a frame at each end. Give 2 or more.");
  return absl::OkStatus();
}

// Up to two digits, so that what a message gives is what was tried.
double RoundedUp(double number) {
  double rounded = number;
  for (double nudge = 1; absl::SimpleAtod(absl::StrFormat("%.1e", number * nudge), &rounded) && rounded < number;) {
    nudge += 0.005;
  }
  return rounded;
}

// Everything but the origins, axes and steps.
StreamHead DescribeSource(const Skeleton& skeleton, const Clip& clip, const Timeline& timeline) {
  StreamHead head{.timeline = timeline, .joints = std::vector<JointCode>(skeleton.joints.size(), {.start = HUGE_VAL})};
  const JointIndex joints = IndexJoints(skeleton);
  const auto add = [&](const TrackTarget& target, double start) {
    JointCode& code = head.joints[joints.at(target.joint)];
    code.tracked[target.channel - v1::CHANNEL_TRANSLATION] = true;
    code.start = std::min(code.start, start > kKeyTolerance ? start : 0);
  };
  for (const auto& [target, track] : clip.tracks)
    add(target, clip.tracks_start_at_first_key ? track->times().front() : 0);
  for (const KeyLayer& layer : clip.layers) {
    if (layer.muted) continue;
    for (const auto& [target, track] : layer.tracks) add(target, 0);
  }
  for (JointCode& code : head.joints) code.start = code.start == HUGE_VAL ? 0 : code.start;
  for (const auto& [name, curve] : clip.curves) head.curves.push_back({.name = name});
  return head;
}

class Encoder {
 public:
  Encoder(const Skeleton& skeleton, const Clip& clip, const ClipSampler& sampler, const Frames& frames,
          const CompressOptions& options)
      : skeleton_(skeleton), clip_(clip), sampler_(sampler), frames_(frames), options_(options) {
    lattice_.head = DescribeSource(skeleton, clip, frames.timeline);
    QuantizeCurves(frames, options.max_curve_error, lattice_);
    if (clip.settings.enable_root_motion() || clip.settings.force_root_lock()) {
      locked_root_ = IndexJoints(skeleton).at(RootJoint(clip, skeleton));
    }
  }

  // Gives null if it cannot keep to `bound`.
  absl::StatusOr<std::shared_ptr<const std::string>> Encode(double bound, CompressReport& report) {
    constexpr int kMostRounds = 24;
    const auto shell = static_cast<float>(options_.shell_distance);
    const ClipFit fit = FitJoints(skeleton_, frames_, static_cast<float>(bound), shell);
    if (!(fit.reach <= kLargestLength)) return TooLarge();
    floor_ = kFloatRadians * fit.reach;
    if (bound < floor_) return nullptr;
    // Tracks that are decompressed have their rotations normalised again when they are played.
    const double limit = bound - std::max(floor_ / 8, bound / 2000);
    Steps steps(skeleton_, fit, static_cast<float>(bound), locked_root_, frames_.anchor.has_value());
    ErrorMeter meter(skeleton_, clip_, frames_, fit, options_.shell_distance, locked_root_);
    for (int round = 0; round < kMostRounds && QuantizePoses(skeleton_, frames_, fit, shell, steps, lattice_);
         ++round) {
      absl::StatusOr<std::string> stream = Write();
      if (absl::IsOutOfRange(stream.status())) return nullptr;
      KEYREEL_RETURN_IF_ERROR(stream.status());
      auto bytes = std::make_shared<const std::string>(*std::move(stream));
      const absl::StatusOr<CompressedClip> played = CompressedClip::Open(bytes);
      // Only numbers near float32's largest make a stream that is refused.
      if (!played.ok()) return TooLarge();
      const std::vector<double> errors = meter.MeasureFrames(*played, report);
      if (report.at_frames.error <= limit) {
        meter.MeasureBetween(*played, sampler_, report);
        return bytes;
      }
      if (!Refine(errors, limit, round, steps)) break;
    }
    return nullptr;
  }

  // The last call found that no bound below this is worth trying.
  double floor() const { return floor_; }

 private:
  static absl::Status TooLarge() {
    return Invalid("the clip has numbers that are too large to compress. Check its unit, its scales and its curves.");
  }

  absl::StatusOr<std::string> Write() {
    if (options_.layout == v1::LAYOUT_RUNTIME) return RuntimeStream(lattice_, RowEffort::kSmallest);
    // Opening it will lay it out in rows, which hold less.
    KEYREEL_RETURN_IF_ERROR(RuntimeStream(lattice_, RowEffort::kQuick).status());
    return PackedStream(lattice_);
  }

  // For what first order leaves out: shear, mirrors, scale and rounding.
  static bool Refine(const std::vector<double>& errors, double limit, int round, Steps& steps) {
    for (size_t joint = 0; joint < errors.size(); ++joint) {
      if (errors[joint] <= limit) continue;
      const auto factor = static_cast<float>(std::max(limit / errors[joint], 0.1) * std::pow(0.95, 1 + round));
      steps.LowerAllowance(joint, factor);
      steps.Refine(static_cast<int>(joint), INT32_MAX, factor);
    }
    return steps.FinishRound();
  }

  const Skeleton& skeleton_;
  const Clip& clip_;
  const ClipSampler& sampler_;
  const Frames& frames_;
  const CompressOptions& options_;
  int locked_root_ = -1;
  Lattice lattice_;
  double floor_ = 0;
};

// The smallest max_error that `encoder` keeps to, within about a tenth. The search is the same whatever was asked for.
absl::StatusOr<double> SmallestError(Encoder& encoder, double scale) {
  CompressReport unused;
  double fails = 0;
  double works = HUGE_VAL;
  for (double tried = RoundedUp(encoder.floor() * scale * 1.001); tried < works;) {
    if (tried > kLargestLength) {
      return Invalid("float32 cannot keep this clip within any bound. Check its unit and its scales.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const auto bytes, encoder.Encode(tried / scale, unused));
    (bytes ? works : fails) = tried;
    if (fails == 0 || works <= 1.1 * fails) break;
    tried = RoundedUp(std::min(2 * fails, std::sqrt(fails * works)));
  }
  return works;
}

Clip Outline(const Skeleton& skeleton, const Clip& clip) {
  Clip outline = clip;
  outline.tracks.clear();
  outline.curves.clear();
  outline.layers.clear();
  outline.keyframes.clear();
  const std::string root = RootJoint(clip, skeleton);
  if (root != RootJoint(outline, skeleton)) outline.settings.set_root_joint(root);
  return outline;
}

}  // namespace

absl::StatusOr<Compressed> Compress(const Skeleton& skeleton, const Clip& clip, const CompressOptions& options) {
  KEYREEL_RETURN_IF_ERROR(CheckOptions(options));
  KEYREEL_ASSIGN_OR_RETURN(const Clip source, Decompress(skeleton, clip));
  const ClipSampler sampler(skeleton, source,
                            {.step = source.settings.interpolation() == v1::INTERPOLATION_STEP, .layers = true});
  KEYREEL_ASSIGN_OR_RETURN(const Frames frames, SampleFrames(skeleton, source, sampler, options));
  if (const double smallest = SmallestCurveError(frames); smallest > options.max_curve_error) {
    return Invalid("float32 cannot keep this clip's curves within ", options.max_curve_error,
                   ". The smallest error that it can is ", RoundedUp(smallest), ".");
  }

  const double scale = source.settings.compression_error_threshold_scale();
  Compressed result{.clip = Outline(skeleton, source)};
  CompressReport& report = result.report;
  report.bound = std::min(options.max_error / scale, kLargestLength);
  Encoder encoder(skeleton, source, sampler, frames, options);
  KEYREEL_ASSIGN_OR_RETURN(result.clip.compressed, encoder.Encode(report.bound, report));
  if (!result.clip.compressed) {
    KEYREEL_ASSIGN_OR_RETURN(const double smallest, SmallestError(encoder, scale));
    if (smallest > options.max_error) {
      return Invalid("float32 cannot keep this clip within ", options.max_error,
                     " m. The smallest error that it can is ", smallest, " m.");
    }
    // So near the limit, a bound can fail by the luck of rounding where a smaller one does not.
    KEYREEL_ASSIGN_OR_RETURN(result.clip.compressed, encoder.Encode(smallest / scale, report));
  }
  if (report.curves_at_frames.error > options.max_curve_error) {
    return absl::InternalError(absl::StrCat("a curve came out ", report.curves_at_frames.error, " off."));
  }
  report.bytes = result.clip.compressed->size();
  report.frames = frames.timeline.frames;
  report.raw_bytes = RawBytes(report.frames, frames.joints, frames.curves.size());
  return result;
}

}  // namespace keyreel
