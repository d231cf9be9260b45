#include "core/playback/track_mixer.h"

#include <algorithm>
#include <utility>

#include "core/playback/frame_mixing.h"
#include "keyreel/playback/blend.h"

namespace keyreel::playback {
namespace {

void TakeFrom(std::vector<float>& left, const std::vector<float>& asked) {
  for (size_t at = 0; at < left.size(); ++at) left[at] *= std::max(1 - asked[at], 0.0F);
}

}  // namespace

TrackMixer::TrackMixer(Skeleton skeleton)
    : stage_(std::move(skeleton)),
      frame_(stage_.NewFrame()),
      rest_(stage_.NewFrame()),
      left_(stage_.NewFrame()),
      asked_(stage_.NewFrame()) {}

void TrackMixer::Fit(const std::vector<std::string>& curve_names, MixInput& input) {
  input.curves.clear();
  for (const std::string& name : curve_names) input.curves.push_back(stage_.CurveIndex(name));
  input.shares.resize(stage_.rest().size());
  stage_.FitFrames();
}

void TrackMixer::MixPriority(v1::Priority priority, absl::Span<MixInput* const> inputs) {
  const auto takes_part = [&](const MixInput* input) { return input->frame != nullptr && input->priority == priority; };
  if (std::none_of(inputs.begin(), inputs.end(), takes_part)) return;
  std::vector<float>& joints = asked_.joint_weights;
  std::vector<float>& curves = asked_.curve_weights;
  std::fill(joints.begin(), joints.end(), 0.0F);
  std::fill(curves.begin(), curves.end(), 0.0F);
  for (const MixInput* input : inputs) {
    if (!takes_part(input) || input->additive != v1::ADDITIVE_TYPE_NONE) continue;
    for (size_t at = 0; at < joints.size(); ++at) joints[at] += input->weight * input->frame->joint_weights[at];
    for (size_t at = 0; at < input->curves.size(); ++at) {
      curves[input->curves[at]] += input->weight * input->frame->curve_weights[at];
    }
  }
  for (MixInput* input : inputs) {
    if (!takes_part(input)) continue;
    const Frame& frame = *input->frame;
    const bool adds = input->additive != v1::ADDITIVE_TYPE_NONE;
    for (size_t at = 0; at < joints.size(); ++at) {
      const float share = adds ? 1 : frame.joint_weights[at] / std::max(joints[at], 1.0F);
      input->shares[at] = input->weight * share * left_.joint_weights[at];
    }
    for (size_t at = 0; at < input->curves.size(); ++at) {
      const size_t curve = input->curves[at];
      const float share = adds ? 1 : 1 / std::max(curves[curve], 1.0F);
      frame_.curves[curve] += input->weight * share * left_.curve_weights[curve] * frame.curves[at];
    }
    if (!adds) AccumulatePose(frame.pose, 1, frame_.pose, input->shares);
  }
  TakeFrom(left_.joint_weights, joints);
  TakeFrom(left_.curve_weights, curves);
}

void TrackMixer::Mix(absl::Span<MixInput* const> inputs) {
  ClearFrameSum(frame_);
  std::fill(left_.joint_weights.begin(), left_.joint_weights.end(), 1.0F);
  std::fill(left_.curve_weights.begin(), left_.curve_weights.end(), 1.0F);
  for (int priority = v1::Priority_MAX; priority >= v1::PRIORITY_CORE; --priority) {
    MixPriority(static_cast<v1::Priority>(priority), inputs);
  }
  AccumulatePose(rest_.pose, 1, frame_.pose, left_.joint_weights);
  NormalizeRotations(frame_.pose);
  for (const MixInput* input : inputs) {
    if (input->frame == nullptr) continue;
    if (input->additive == v1::ADDITIVE_TYPE_LOCAL_SPACE)
      ApplyAdditive(input->frame->pose, 1, frame_.pose, input->shares);
    if (input->additive == v1::ADDITIVE_TYPE_MESH_SPACE) {
      ApplyMeshSpaceAdditive(stage_.skeleton(), input->frame->pose, 1, frame_.pose, input->shares);
    }
  }
}

}  // namespace keyreel::playback
