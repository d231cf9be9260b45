#include "keyreel/model/clip.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "core/model/branches.h"

namespace keyreel {

absl::string_view ChannelName(v1::Channel channel) {
  if (channel == v1::CHANNEL_TRANSLATION) return "translation";
  if (channel == v1::CHANNEL_ROTATION) return "rotation";
  return channel == v1::CHANNEL_SCALE ? "scale" : "unknown channel";
}

v1::CurveKind KindOfCurve(const Clip& clip, const std::string& name) {
  const auto kind = clip.curve_kinds.find(name);
  return kind == clip.curve_kinds.end() ? v1::CURVE_KIND_UNSPECIFIED : kind->second;
}

bool ComesBefore(const v1::JointAttribute& a, const v1::JointAttribute& b) {
  return std::tie(a.joint(), a.name()) < std::tie(b.joint(), b.name());
}

bool IsEmpty(const Clip& clip) {
  return clip.tracks.empty() && clip.curves.empty() && clip.events.empty() && clip.keyframes.empty() &&
         clip.layers.empty() && !clip.compressed;
}

double LastKeyTime(const Clip& clip) {
  double last = 0;
  for (const auto& [target, track] : clip.tracks) last = std::max(last, track->times().back());
  for (const auto& [name, curve] : clip.curves) last = std::max(last, curve->times().back());
  for (const Event& event : clip.events) last = std::max(last, event.time);
  for (const v1::KeyframeRecord& keyframe : clip.keyframes) last = std::max(last, keyframe.time());
  return last;
}

uint64_t DecodedBytes(const Clip& clip) {
  uint64_t bytes = 0;
  for (const auto& [target, track] : clip.tracks) bytes += track->decoded_bytes();
  for (const auto& [name, curve] : clip.curves) bytes += curve->decoded_bytes();
  for (const KeyLayer& layer : clip.layers) {
    for (const auto& [target, track] : layer.tracks) bytes += track->decoded_bytes();
  }
  if (clip.compressed) bytes += clip.compressed->size();
  return bytes;
}

std::string RootJoint(const Clip& clip, const Skeleton& skeleton) {
  if (!clip.settings.root_joint().empty()) return clip.settings.root_joint();
  const std::vector<int> sizes = BranchSizes(skeleton);
  std::vector<int> depths;
  size_t root = 0;
  std::pair<int, int> best(INT_MAX, 0);
  for (const Joint& joint : skeleton.joints) {
    depths.push_back(joint.parent == Joint::kNoParent ? 0 : depths[joint.parent] + 1);
    // The body wins over a smaller branch beside it that also travels, such as an IK foot.
    const std::pair rank(depths.back(), -sizes[depths.size() - 1]);
    if (rank >= best) continue;
    const auto track = clip.tracks.find({joint.name, v1::CHANNEL_TRANSLATION});
    if (track != clip.tracks.end() && Changes(*track->second)) {
      root = depths.size() - 1;
      best = rank;
    }
  }
  return skeleton.joints[root].name;
}

}  // namespace keyreel
