#include "core/playback/frame_mixing.h"

#include <algorithm>
#include <vector>

#include "keyreel/playback/blend.h"

namespace keyreel::playback {
namespace {

void KeepMost(const std::vector<float>& from, std::vector<float>& to) {
  for (size_t at = 0; at < from.size(); ++at) to[at] = std::max(to[at], from[at]);
}

// From the shares that an overlay has taken to those that it leaves.
void Complement(std::vector<float>& shares) {
  for (float& share : shares) share = std::max(1 - share, 0.0F);
}

void MarkDriven(const std::vector<float>& under, std::vector<float>& left) {
  for (size_t at = 0; at < left.size(); ++at) left[at] = left[at] < 1 ? 1 : under[at];
}

}  // namespace

void ClearFrameSum(Frame& sum) {
  ClearSum(sum.pose);
  for (std::vector<float>* numbers : {&sum.joint_weights, &sum.curves, &sum.curve_weights}) {
    std::fill(numbers->begin(), numbers->end(), 0.0F);
  }
}

void AddWhole(const Frame& frame, float weight, Frame& sum) {
  if (weight <= 0) return;
  AccumulatePose(frame.pose, weight, sum.pose);
  AddCurves(frame, weight, sum);
}

void AddDriven(const Frame& frame, float weight, Frame& sum, absl::Span<const float> mask) {
  if (weight <= 0) return;
  AccumulatePose(frame.pose, weight, sum.pose, mask.empty() ? absl::MakeConstSpan(frame.joint_weights) : mask);
  for (size_t joint = 0; joint < sum.joint_weights.size(); ++joint) {
    sum.joint_weights[joint] += weight * (mask.empty() ? frame.joint_weights[joint] : mask[joint]);
  }
  for (size_t curve = 0; curve < sum.curves.size(); ++curve) {
    sum.curves[curve] += weight * frame.curves[curve];
    sum.curve_weights[curve] += weight * frame.curve_weights[curve];
  }
}

void FillFrom(const Frame& under, Frame& sum) {
  Complement(sum.joint_weights);
  Complement(sum.curve_weights);
  AccumulatePose(under.pose, 1, sum.pose, sum.joint_weights);
  NormalizeRotations(sum.pose);
  for (size_t curve = 0; curve < sum.curves.size(); ++curve) {
    sum.curves[curve] += sum.curve_weights[curve] * under.curves[curve];
  }
  MarkDriven(under.joint_weights, sum.joint_weights);
  MarkDriven(under.curve_weights, sum.curve_weights);
}

void AddCurves(const Frame& frame, float weight, Frame& to) {
  for (size_t curve = 0; curve < frame.curves.size(); ++curve) to.curves[curve] += weight * frame.curves[curve];
  KeepMost(frame.curve_weights, to.curve_weights);
  KeepMost(frame.joint_weights, to.joint_weights);
}

}  // namespace keyreel::playback
