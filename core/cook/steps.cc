#include "core/cook/steps.h"

#include <algorithm>
#include <cmath>

namespace keyreel {
namespace {

// A step's effect, as a share of the bound.
constexpr float kSlideShare = 0.7F;
constexpr float kFreeShare = 1.2F;
constexpr float kHingeShare = 1.2F;
constexpr float kLeafShare = 1.0F;
constexpr float kLooseShare = 0.12F;

// What is left of the bound after float32 rounding, and after errors that nothing makes up for.
constexpr float kAllowance = 0.99F;
constexpr float kLooseAllowance = 0.8F;

// Past the first, small turns no longer add like vectors. The second is float32's own step.
constexpr float kCoarsestTurn = 0.05F;
constexpr float kFinestTurn = 0x1p-23F;

// A number that is this many steps from zero needs a RoundGrid.
constexpr float kFarSteps = 0x1p19F;

bool HasSteps(const JointCode& code) { return code.steps != std::array<float, kParts>{}; }

}  // namespace

Grid RoundGrid(float step, std::optional<float> anchor) {
  const float round = std::ldexp(1.0F, std::ilogb(StorableStep(step)));
  return {anchor ? std::remainder(*anchor, round) : 0, round};
}

Steps::Steps(const Skeleton& skeleton, const ClipFit& fit, float bound, int locked_root, bool anchored)
    : skeleton_(skeleton),
      fit_(fit),
      bound_(bound),
      anchored_(anchored),
      isolated_(fit.joints.size()),
      fineness_(fit.joints.size(), 1),
      round_(fineness_) {
  for (int joint = locked_root; joint != Joint::kNoParent; joint = skeleton.joints[joint].parent)
    isolated_[joint] = true;
  for (size_t joint = 0; joint < fit.joints.size(); ++joint) {
    const JointFit& own = fit.joints[joint];
    bool loose = false;
    for (int part = isolated_[joint] ? 0 : kScalePart; part < kParts; ++part) {
      loose |= own.extents[part] * own.reaches[part] > 0.01F * bound;
    }
    const int parent = skeleton.joints[joint].parent;
    loose_.push_back((parent == Joint::kNoParent ? 0 : loose_[parent]) + (loose ? 1 : 0));
    allowances_.push_back(bound * (loose_.back() == 0 ? kAllowance : kLooseAllowance));
    codes_.push_back(CodeOf(joint));
  }
}

JointCode Steps::CodeOf(size_t joint) const {
  const JointFit& fit = fit_.joints[joint];
  JointCode code{.origin = fit.origin, .axes = fit.axes};
  const float bound = bound_ * fineness_[joint];
  const bool leaf = fit.reaches[kRotationPart] <= 1.5F * fit.levers[kRotationPart] && fit.levers[kRotationPart] < 0.08F;
  for (int part = 0; part < kParts; ++part) {
    const bool loose = isolated_[joint] || part >= kScalePart;
    const float loose_bound = kLooseShare * bound / static_cast<float>(std::max(loose_[joint], 1));
    if (fit.extents[part] * fit.reaches[part] <= (loose ? loose_bound / 2 : kNegligible * bound)) continue;
    const float share = part < kRotationPart ? kSlideShare
                        : leaf               ? kLeafShare
                        : fit_.free[joint]   ? kFreeShare
                                             : kHingeShare;
    const float step = loose ? loose_bound / fit.reaches[part] : share * bound / fit.levers[part];
    if (part >= kRotationPart && part < kScalePart) {
      code.steps[part] = StorableStep(std::max(std::min(step, kCoarsestTurn * fineness_[joint]), kFinestTurn));
      continue;
    }
    float& origin = part < kRotationPart ? code.origin.translation[part] : code.origin.scale[part - kScalePart];
    const float furthest = std::abs(origin) + fit.extents[part];
    Grid grid{origin, StorableStep(step)};
    if (part >= kScalePart || furthest > kFarSteps * step) {
      grid =
          RoundGrid(std::max(step, 2 * furthest / kMaxLatticeValue), anchored_ ? std::optional(origin) : std::nullopt);
    }
    origin = grid.origin;
    code.steps[part] = grid.step;
  }
  return code;
}

void Steps::Refine(int joint, int levels, float factor) {
  for (; joint != Joint::kNoParent && levels > 0; joint = skeleton_.joints[joint].parent) {
    round_[joint] = std::min(round_[joint], factor);
    if (HasSteps(codes_[joint])) --levels;
  }
}

void Steps::LowerAllowance(size_t joint, float factor) {
  allowances_[joint] = std::max(allowances_[joint] * factor, bound_ / 2);
}

bool Steps::FinishRound() {
  constexpr float kFinest = 1e-7F;
  bool refined = false;
  for (size_t joint = 0; joint < codes_.size(); ++joint) {
    const float factor = std::exchange(round_[joint], 1);
    if (factor == 1 || fineness_[joint] < kFinest) continue;
    fineness_[joint] *= factor;
    codes_[joint] = CodeOf(joint);
    refined = true;
  }
  return refined;
}

}  // namespace keyreel
