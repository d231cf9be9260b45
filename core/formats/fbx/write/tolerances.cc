#include "core/formats/fbx/write/tolerances.h"

#include <algorithm>

namespace keyreel::fbx_writer {
namespace {

// Metres: half of what is promised, which leaves room for rounding and for error between the places that are checked.
constexpr double kWorldError = kPromisedError / 2;
// Radians between one float and the next in an angle of about a whole turn, and the same as a share of a length.
constexpr double kAngleRounding = 5.3e-7;
constexpr double kLengthRounding = 1.2e-7;
// Metres. Skin this far from a joint is held to the same error.
constexpr double kSkinDistance = 0.3;
constexpr double kSmallestScale = 1e-9;
constexpr double kLargestScale = 1e9;

// The most that each can be during the clip.
struct Extent {
  double offset = 0;
  double own_scale = 0;
  double parent_scale = 1;
  double inherited_scale = 1;
  double world_scale = 1;
  // In the world, to its furthest descendant.
  double reach = 0;
  int tracks = 0;
  // Along the chain above it, and along the worst one below.
  int tracks_above = 0;
  int tracks_below = 0;
};

void Include(v1::Channel channel, const glm::dvec3& value, Extent& extent) {
  if (channel == v1::CHANNEL_TRANSLATION) {
    extent.offset = std::max(extent.offset, glm::length(value));
  } else {
    extent.own_scale = std::max({extent.own_scale, std::abs(value.x), std::abs(value.y), std::abs(value.z)});
  }
}

std::vector<Extent> LocalExtents(const Skeleton& skeleton, const JointIndex& joints, const Clip& clip) {
  std::vector<Extent> extents(skeleton.joints.size());
  for (size_t index = 0; index < extents.size(); ++index) {
    Include(v1::CHANNEL_TRANSLATION, skeleton.joints[index].rest.translation, extents[index]);
    Include(v1::CHANNEL_SCALE, skeleton.joints[index].rest.scale, extents[index]);
  }
  for (const auto& [target, track] : clip.tracks) {
    Extent& extent = extents[joints.at(target.joint)];
    if (track->size() > 1) ++extent.tracks;
    for (size_t key = 0; target.channel != v1::CHANNEL_ROTATION && key < track->size(); ++key) {
      const absl::Span<const float> value = track->value(key);
      Include(target.channel, {value[0], value[1], value[2]}, extent);
    }
  }
  return extents;
}

std::vector<Extent> WorldExtents(const Skeleton& skeleton, const JointIndex& joints, const Clip& clip) {
  std::vector<Extent> extents = LocalExtents(skeleton, joints, clip);
  for (size_t index = 0; index < extents.size(); ++index) {
    const Joint& joint = skeleton.joints[index];
    Extent& it = extents[index];
    if (joint.parent != Joint::kNoParent) {
      const Extent& parent = extents[joint.parent];
      const bool ignores = joint.scale_inheritance == v1::SCALE_INHERITANCE_IGNORE_PARENT;
      it.parent_scale = parent.world_scale;
      it.inherited_scale = ignores ? parent.inherited_scale : parent.world_scale;
      it.tracks_above = parent.tracks_above + parent.tracks;
    }
    it.world_scale = std::clamp(it.inherited_scale * it.own_scale, kSmallestScale, kLargestScale);
  }
  for (size_t index = extents.size(); index-- > 0;) {
    const Extent& it = extents[index];
    if (skeleton.joints[index].parent == Joint::kNoParent) continue;
    Extent& parent = extents[skeleton.joints[index].parent];
    parent.reach = std::max(parent.reach, it.offset * it.parent_scale + it.reach);
    parent.tracks_below = std::max(parent.tracks_below, it.tracks + it.tracks_below);
  }
  return extents;
}

}  // namespace

std::vector<Tolerance> ShareTolerance(const Skeleton& skeleton, const JointIndex& joints, const Clip& clip) {
  std::vector<Tolerance> tolerances;
  for (const Extent& it : WorldExtents(skeleton, joints, clip)) {
    const double share = kWorldError / std::max(1, it.tracks_above + it.tracks + it.tracks_below);
    const double turn = share / (it.reach + kSkinDistance);
    tolerances.push_back({share / it.parent_scale, turn, turn * it.own_scale});
  }
  return tolerances;
}

double RoundingError(const Skeleton& skeleton, const JointIndex& joints, const Clip& clip) {
  const std::vector<Extent> extents = WorldExtents(skeleton, joints, clip);
  std::vector<double> errors(extents.size());
  double worst = 0;
  for (size_t index = 0; index < extents.size(); ++index) {
    const Joint& joint = skeleton.joints[index];
    const Extent& it = extents[index];
    double& error = errors[index] = joint.parent == Joint::kNoParent ? 0 : errors[joint.parent];
    if (clip.tracks.contains({joint.name, v1::CHANNEL_ROTATION})) error += kAngleRounding * it.reach;
    if (clip.tracks.contains({joint.name, v1::CHANNEL_TRANSLATION}))
      error += kLengthRounding * it.offset * it.parent_scale;
    worst = std::max(worst, error);
  }
  return worst;
}

}  // namespace keyreel::fbx_writer
