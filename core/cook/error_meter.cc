#include "core/cook/error_meter.h"

#include <algorithm>
#include <cmath>

namespace keyreel {
namespace {

// Whether some joint turns by more than about 6 degrees.
bool TurnsFast(const Frames& frames, size_t sample) {
  for (size_t joint = 0; joint < frames.joints; ++joint) {
    if (std::abs(glm::dot(frames.At(sample, joint).rotation, frames.At(sample + 1, joint).rotation)) < 0.9986F)
      return true;
  }
  return false;
}

// NaN counts as the largest.
double Larger(double a, double b) { return b <= a ? a : std::isnan(b) ? HUGE_VAL : b; }

double ShellSquare(const glm::dvec3& shift, const glm::dmat3& change, const glm::dvec3& distances) {
  double square = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3 error = shift + change[axis] * distances[axis];
    square = Larger(square, glm::dot(error, error));
  }
  return square;
}

}  // namespace

ErrorMeter::ErrorMeter(const Skeleton& skeleton, const Clip& clip, const Frames& frames, const ClipFit& fit,
                       double shell, int locked_root)
    : skeleton_(skeleton),
      frames_(frames),
      fit_(fit),
      shell_(shell),
      locked_root_(locked_root),
      lock_(clip.settings.root_motion_root_lock()),
      wanted_curves_(frames.curves.size()),
      got_(frames.joints),
      got_curves_(frames.curves.size()),
      wanted_world_(frames.joints),
      got_world_(frames.joints),
      squares_(frames.joints) {}

std::vector<double> ErrorMeter::MeasureFrames(const CompressedClip& played, CompressReport& report) {
  std::ranges::fill(squares_, 0);
  report.at_frames = report.curves_at_frames = {};
  const std::vector<double> times = frames_.timeline.Times();
  for (size_t sample = 0; sample < frames_.size(); ++sample) {
    // The near side of a jump has no time of its own.
    if (frames_.times[sample] != times[sample]) continue;
    wanted_.assign(frames_.Pose(sample).begin(), frames_.Pose(sample).end());
    for (size_t curve = 0; curve < wanted_curves_.size(); ++curve)
      wanted_curves_[curve] = frames_.curves[curve][sample];
    ComparePoses(played, times[sample], report.at_frames);
    CompareCurves(played, times[sample], report.curves_at_frames);
  }
  FindFrame(report.at_frames);
  FindFrame(report.curves_at_frames);
  std::vector<double> errors = squares_;
  for (double& error : errors) error = std::sqrt(error);
  return errors;
}

void ErrorMeter::MeasureBetween(const CompressedClip& played, const ClipSampler& source, CompressReport& report) {
  const std::vector<Transform> rest = RestPose(skeleton_);
  for (const double seconds : TimesBetween()) {
    wanted_ = rest;
    source.SamplePose(seconds, absl::MakeSpan(wanted_));
    source.SampleCurves(seconds, absl::MakeSpan(wanted_curves_));
    ComparePoses(played, seconds, report.between_frames);
    CompareCurves(played, seconds, report.curves_between_frames);
  }
  FindFrame(report.between_frames);
  FindFrame(report.curves_between_frames);
}

// A curve strays most from its chord in the middle, a corner at its key, and a fast turn a fifth of the way along.
std::vector<double> ErrorMeter::TimesBetween() const {
  std::vector<double> between;
  const std::vector<double> times = frames_.timeline.Times();
  for (size_t sample = 0; sample + 1 < times.size(); ++sample) {
    const double span = times[sample + 1] - times[sample];
    if (span < 8 * kSampleTolerance) continue;
    between.push_back(times[sample] + span / 2);
    if (TurnsFast(frames_, sample)) between.push_back(times[sample] + span / 5);
  }
  const std::vector<double>& keys = frames_.skipped_keys;
  const size_t stride = 1 + keys.size() / (16 * frames_.size() + 1000);
  for (size_t key = 0; key < keys.size(); key += stride) between.push_back(keys[key]);
  return between;
}

void ErrorMeter::ComparePoses(const CompressedClip& played, double seconds, WorstError& worst) {
  played.SamplePose(seconds, sampled_);
  for (size_t joint = 0; joint < got_.size(); ++joint) got_[joint] = sampled_.Get(joint);
  CompareWorlds(seconds, worst);
  if (locked_root_ < 0) return;
  if (lock_ == v1::ROOT_LOCK_ANIM_FIRST_FRAME) {
    wanted_[locked_root_] = frames_.At(0, locked_root_);
    got_[locked_root_] = played.SampleJoint(0, locked_root_);
  } else {
    wanted_[locked_root_] = lock_ == v1::ROOT_LOCK_ZERO ? Transform() : skeleton_.joints[locked_root_].rest;
    got_[locked_root_] = wanted_[locked_root_];
  }
  CompareWorlds(seconds, worst);
}

void ErrorMeter::CompareWorlds(double seconds, WorstError& worst) {
  LocalToWorld(skeleton_, wanted_, absl::MakeSpan(wanted_world_));
  LocalToWorld(skeleton_, got_, absl::MakeSpan(got_world_));
  for (size_t joint = 0; joint < got_.size(); ++joint) {
    const WorldTransform& wanted = wanted_world_[joint];
    const WorldTransform& got = got_world_[joint];
    const glm::dvec3 shift = got.position - wanted.position;
    double square = 0;
    if (fit_.scaled || locked_root_ >= 0) {
      square = ShellSquare(shift, glm::mat3_cast(got.rotation) - glm::mat3_cast(wanted.rotation), glm::dvec3(shell_));
      glm::dvec3 distances;
      for (int axis = 0; axis < 3; ++axis) {
        distances[axis] =
            shell_ / std::max({double{fit_.joints[joint].sizes[axis]}, glm::length(wanted.basis[axis]), 1e-30});
      }
      square = Larger(square, ShellSquare(shift, got.basis - wanted.basis, distances));
    } else {
      square = ShellSquare(shift, got.basis - wanted.basis, glm::dvec3(shell_));
    }
    squares_[joint] = std::max(squares_[joint], square);
    if (square > worst.error * worst.error || worst.name.empty()) {
      worst = {std::sqrt(square), skeleton_.joints[joint].name, seconds};
    }
  }
}

void ErrorMeter::CompareCurves(const CompressedClip& played, double seconds, WorstError& worst) {
  played.SampleCurves(seconds, absl::MakeSpan(got_curves_));
  for (size_t curve = 0; curve < got_curves_.size(); ++curve) {
    const double error = Larger(0, std::abs(double{got_curves_[curve]} - wanted_curves_[curve]));
    if (error > worst.error || worst.name.empty()) worst = {error, played.curve_names()[curve], seconds};
  }
}

void ErrorMeter::FindFrame(WorstError& worst) const {
  Timeline even = frames_.timeline;
  even.extras.clear();
  worst.frame = SampleFinder(even).Find(worst.seconds).sample;
}

}  // namespace keyreel
