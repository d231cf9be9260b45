#include "core/cook/quantize.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/cook/pose_rounder.h"

namespace keyreel {
namespace {

using JointChannels = std::array<Channel, kParts>;

// What a step is multiplied by, at the least, when it proves too coarse.
constexpr float kRefinement = 0.92F;

void RefineStrained(const PoseRounder& rounder, size_t joints, int failures, size_t laps, Steps& steps) {
  // Each refinement costs another lap, so the later it is, the more it leaves to spare.
  const float least = std::pow(kRefinement, static_cast<float>(1 + laps));
  for (size_t joint = 0; joint < joints; ++joint) {
    const float strain = rounder.Strain(joint);
    if (strain <= 1) continue;
    const float factor = strain < 10 ? std::min(least, 1.2F / strain) : 0.1F;
    steps.Refine(static_cast<int>(joint), failures < 4 ? 3 + failures : INT32_MAX, failures < 8 ? factor : factor / 2);
  }
}

void Record(const PoseRounder& rounder, const Steps& steps, size_t sample, size_t samples,
            std::vector<JointChannels>& channels) {
  for (size_t joint = 0; joint < channels.size(); ++joint) {
    for (int part = 0; part < kParts; ++part) {
      if (steps.code(joint).steps[part] == 0) continue;
      Channel& channel = channels[joint][part];
      if (channel.empty()) channel.resize(samples);
      channel[sample] = rounder.numbers(joint)[part];
    }
  }
}

// Whether a joint that moves elsewhere in the clip has not moved since the sample before.
bool Holds(const Frames& frames, const Steps& steps, size_t sample) {
  for (size_t joint = 0; joint < frames.joints && sample > 0; ++joint) {
    if (steps.code(joint).steps != std::array<float, kParts>{} &&
        frames.At(sample, joint) == frames.At(sample - 1, joint)) {
      return true;
    }
  }
  return false;
}

struct CurveRange {
  float low;
  float high;
  // The largest change from one sample to another nearby.
  double leap = 0;
};

CurveRange RangeOf(const std::vector<float>& values) {
  constexpr size_t kNearby = 16;
  const auto [low, high] = std::ranges::minmax(values);
  CurveRange range{low, high};
  for (size_t first = 0; first < values.size(); first += kNearby / 2) {
    const auto [least, most] = std::ranges::minmax(absl::MakeConstSpan(values).subspan(first, kNearby));
    range.leap = std::max(range.leap, double{most} - least);
  }
  return range;
}

// A channel holds only so many steps, and a row only so many between neighbours.
float FinestGridStep(const CurveRange& range) {
  const double furthest = std::max(std::abs(range.low), std::abs(range.high));
  return RoundGrid(static_cast<float>(2 * std::max(furthest / kMaxLatticeValue, range.leap * 0x1p-23)), std::nullopt)
      .step;
}

Grid CurveGrid(const Frames& frames, const std::vector<float>& values, float step) {
  return RoundGrid(step, frames.anchor ? std::optional(values[*frames.anchor]) : std::nullopt);
}

double ErrorOn(Grid grid, const std::vector<float>& values) {
  double error = 0;
  for (const double value : values) error = std::max(error, std::abs(ValueOn(grid, NearestOn(grid, value)) - value));
  return error;
}

}  // namespace

bool QuantizePoses(const Skeleton& skeleton, const Frames& frames, const ClipFit& fit, float shell, Steps& steps,
                   Lattice& lattice) {
  PoseRounder rounder(skeleton, frames, fit, steps, shell);
  std::vector<JointChannels> channels(frames.joints);
  // Goes round until a whole lap has needed no refinement, and then to the end of any hold that it is in.
  size_t visits = 0;
  size_t clean = 0;
  for (size_t sample = 0; clean < frames.size() || Holds(frames, steps, sample); sample = ++visits % frames.size()) {
    for (int failures = 0; !rounder.Round(sample, clean > 0 && sample > 0); ++failures) {
      RefineStrained(rounder, frames.joints, failures, visits / frames.size(), steps);
      if (!steps.FinishRound()) return false;
      clean = 0;
    }
    Record(rounder, steps, sample, frames.size(), channels);
    ++clean;
  }

  for (size_t joint = 0; joint < frames.joints; ++joint) {
    JointCode& code = lattice.head.joints[joint];
    code.origin = steps.code(joint).origin;
    code.axes = steps.code(joint).axes;
    for (int part = 0; part < kParts; ++part) {
      const bool used = std::ranges::any_of(channels[joint][part], [](int32_t number) { return number != 0; });
      code.steps[part] = used ? steps.code(joint).steps[part] : 0;
    }
  }
  lattice.poses.clear();
  for (const auto [joint, part] : PoseChannels(lattice.head)) lattice.poses.push_back(std::move(channels[joint][part]));
  return true;
}

double SmallestCurveError(const Frames& frames) {
  double smallest = 0;
  for (const std::vector<float>& values : frames.curves) {
    const CurveRange range = RangeOf(values);
    if (range.low == range.high) continue;
    smallest = std::max(smallest, ErrorOn(CurveGrid(frames, values, FinestGridStep(range)), values));
  }
  return smallest;
}

void QuantizeCurves(const Frames& frames, double max_error, Lattice& lattice) {
  lattice.curves.clear();
  for (size_t curve = 0; curve < frames.curves.size(); ++curve) {
    const std::vector<float>& values = frames.curves[curve];
    CurveCode& code = lattice.head.curves[curve];
    const CurveRange range = RangeOf(values);
    code.origin = values[frames.anchor.value_or(0)];
    if (std::max(double{range.high} - code.origin, double{code.origin} - range.low) <= max_error) continue;
    const float finest = FinestGridStep(range);
    Grid grid = CurveGrid(frames, values, std::max(static_cast<float>(2 * max_error), finest));
    while (grid.step > finest && ErrorOn(grid, values) > max_error) grid = CurveGrid(frames, values, grid.step / 2);

    Channel& channel = lattice.curves.emplace_back();
    channel.reserve(values.size());
    uint32_t bits = 1 << 29;
    for (const float value : values) bits |= channel.emplace_back(NearestOn(grid, value));
    // Switches and counters use only some of the grid.
    const int spare = std::countr_zero(bits);
    for (int32_t& number : channel) number >>= spare;
    code.origin = grid.origin;
    code.step = std::ldexp(grid.step, spare);
  }
}

}  // namespace keyreel
