// Measures a compressed clip by playing it beside its source.
#pragma once

#include <optional>
#include <vector>

#include "core/cook/frames.h"
#include "core/cook/joint_fit.h"
#include "keyreel/codec/compressed_clip.h"
#include "keyreel/cook/compress.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// A joint's shell is three points along its axes. They are measured both as its rotation alone carries them and as
// skin, which scale moves too, and which is at the shell's distance when the joint is at its largest.
class ErrorMeter {
 public:
  // `locked_root` is the joint that a player replaces, or -1: poses are then measured both with and without the lock.
  // The arguments must outlive it.
  ErrorMeter(const Skeleton& skeleton, const Clip& clip, const Frames& frames, const ClipFit& fit, double shell,
             int locked_root);

  // Fills in the report's errors at frames, and gives each joint's largest.
  std::vector<double> MeasureFrames(const CompressedClip& played, CompressReport& report);
  // Fills in the report's errors between frames.
  void MeasureBetween(const CompressedClip& played, const ClipSampler& source, CompressReport& report);

 private:
  // Each of these raises the worst errors to those at `seconds`.
  void ComparePoses(const CompressedClip& played, double seconds, WorstError& worst);
  void CompareWorlds(double seconds, WorstError& worst);
  void CompareCurves(const CompressedClip& played, double seconds, WorstError& worst);

  void FindFrame(WorstError& worst) const;
  std::vector<double> TimesBetween() const;

  const Skeleton& skeleton_;
  const Frames& frames_;
  const ClipFit& fit_;
  double shell_;
  int locked_root_;
  v1::RootLock lock_;

  std::vector<Transform> wanted_;
  std::vector<float> wanted_curves_;
  LocalPose sampled_;
  std::vector<Transform> got_;
  std::vector<float> got_curves_;
  std::vector<WorldTransform> wanted_world_;
  std::vector<WorldTransform> got_world_;
  std::vector<double> squares_;
};

}  // namespace keyreel
