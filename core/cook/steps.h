// The step of each joint's numbers.
#pragma once

#include <vector>

#include "core/codec/compressed/lattice.h"
#include "core/cook/joint_fit.h"

namespace keyreel {

// Starts coarse, and is refined wherever the bound is not met.
class Steps {
 public:
  // `locked_root` is the joint that a player replaces, or -1. The arguments must outlive it.
  Steps(const Skeleton& skeleton, const ClipFit& fit, float bound, int locked_root, bool anchored);

  const JointCode& code(size_t joint) const { return codes_[joint]; }
  // Whether its descendants must leave its error alone, as it may not be there when they are played.
  bool isolated(size_t joint) const { return isolated_[joint]; }
  // What its shell may be off by, leaving aside scale and isolated joints.
  float allowance(size_t joint) const { return allowances_[joint]; }

  // Multiplies by `factor` the steps of `joint` and of its ancestors, up to `levels` that move. Within one round, a
  // joint takes only the smallest factor that it is given.
  void Refine(int joint, int levels, float factor);
  void LowerAllowance(size_t joint, float factor);
  // Applies the round. False if no step can be finer than it was.
  bool FinishRound();

 private:
  JointCode CodeOf(size_t joint) const;

  const Skeleton& skeleton_;
  const ClipFit& fit_;
  float bound_;
  bool anchored_;
  std::vector<bool> isolated_;
  // How many joints, from the top down to each, have errors that nothing makes up for.
  std::vector<int> loose_;
  std::vector<float> allowances_;
  std::vector<float> fineness_;
  std::vector<float> round_;
  std::vector<JointCode> codes_;
};

struct Grid {
  float origin;
  float step;
};

// A grid with a step of at most `step` that has every round number on it, and that gives back a float32 which is too
// large for such steps exactly. With an anchor, it is moved to have that instead.
Grid RoundGrid(float step, std::optional<float> anchor);

// What the sampler makes of a whole number.
inline float ValueOn(Grid grid, int32_t steps) { return grid.origin + static_cast<float>(steps) * grid.step; }

// The nearest whole number, within what a channel holds.
inline int32_t NearestOn(Grid grid, double value) {
  constexpr double kMost = kMaxLatticeValue;
  const double steps = (value - grid.origin) / grid.step;
  return static_cast<int32_t>((steps > -kMost ? std::min(steps, kMost) : -kMost) + (kMost + 0.5)) - kMaxLatticeValue;
}

}  // namespace keyreel
