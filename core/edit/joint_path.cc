#include "core/edit/joint_path.h"

#include <algorithm>
#include <map>

#include "core/edit/axes.h"
#include "core/edit/build.h"
#include "core/edit/editable.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// How far from square axes may be. Exporters leave this much in a scale that is meant to be even.
constexpr double kShear = 1e-4;

Skeleton ChainTo(const Skeleton& skeleton, int joint) {
  Skeleton chain;
  for (; joint != Joint::kNoParent; joint = skeleton.joints[joint].parent)
    chain.joints.push_back(skeleton.joints[joint]);
  std::reverse(chain.joints.begin(), chain.joints.end());
  int parent = Joint::kNoParent;
  for (Joint& link : chain.joints) link.parent = parent++;
  return chain;
}

// Only what plays on these joints, so that following one joint costs no more in a crowd.
Clip PartFor(const Skeleton& chain, const Clip& clip) {
  const auto pick = [&](const std::map<TrackTarget, TrackPtr>& tracks) {
    std::map<TrackTarget, TrackPtr> picked;
    for (const Joint& link : chain.joints) {
      picked.insert(tracks.lower_bound({link.name, v1::CHANNEL_TRANSLATION}),
                    tracks.upper_bound({link.name, v1::CHANNEL_SCALE}));
    }
    return picked;
  };
  Clip part{
      .length = clip.length, .tracks_start_at_first_key = clip.tracks_start_at_first_key, .tracks = pick(clip.tracks)};
  for (const KeyLayer& layer : clip.layers) {
    if (!layer.muted) part.layers.push_back({.tracks = pick(layer.tracks)});
  }
  return part;
}

}  // namespace

JointPath::JointPath(const Clip& clip, const Skeleton& skeleton, int joint)
    : chain_(ChainTo(skeleton, joint)),
      part_(PartFor(chain_, clip)),
      shown_(chain_, part_, {.step = HoldsKeys(clip), .layers = true}),
      keyed_({.joints = {{.name = chain_.joints.back().name}}}, part_, {.step = HoldsKeys(clip)}),
      rest_(WorldRest(chain_).back()) {
  const auto collect = [&](const std::map<TrackTarget, TrackPtr>& tracks, bool in_layer) {
    for (const auto& [target, track] : tracks) {
      if (target.joint != chain_.joints.back().name) {
        parent_sources_.push_back(track.get());
      } else {
        own_sources_.emplace_back(target.channel, track.get());
        has_offset_ |= in_layer && target.channel == v1::CHANNEL_TRANSLATION;
      }
    }
  };
  collect(part_.tracks, false);
  for (const KeyLayer& layer : part_.layers) collect(layer.tracks, true);
}

JointPath::Place JointPath::At(double seconds) const {
  std::vector<Transform> pose = RestPose(chain_);
  shown_.SamplePose(seconds, absl::MakeSpan(pose));
  Place place;
  for (size_t link = 0; link < pose.size(); ++link) {
    place.parent = place.world;
    place.world = Attach(place.parent, pose[link], chain_.joints[link].scale_inheritance);
  }
  Transform own = chain_.joints.back().rest;
  keyed_.SamplePose(seconds, {&own, 1});
  place.keyed = Attach(place.parent, own, chain_.joints.back().scale_inheritance);
  return place;
}

std::vector<const Track*> JointPath::Sources(v1::Channel channel) const {
  std::vector<const Track*> sources = parent_sources_;
  for (const auto& [own, track] : own_sources_) {
    // A layer's translation is along axes that turn and scale.
    if (own == channel || (has_offset_ && channel == v1::CHANNEL_TRANSLATION)) sources.push_back(track);
  }
  return sources;
}

Transform LocalFor(const WorldTransform& parent, v1::ScaleInheritance inheritance, const glm::dvec3& position,
                   const glm::dmat3& axes, bool& exact) {
  const bool plain = inheritance == v1::SCALE_INHERITANCE_UNSPECIFIED;
  const glm::dmat3 turn = glm::inverse(plain ? parent.basis : parent.unscaled_basis) * axes;
  const glm::dmat3 square = glm::transpose(turn) * turn - glm::dmat3(1);
  if (!HasInverse(parent.basis)) {
    exact = false;
    return {};
  }
  for (int axis = 0; axis < 3; ++axis) exact &= glm::length(square[axis]) <= kShear;
  return {glm::inverse(parent.basis) * (position - parent.position), glm::quat(glm::normalize(glm::quat_cast(turn)))};
}

absl::Status UnevenScale(const std::string& joint) {
  return Invalid("joint ", Quoted(joint), " is under a scale that is uneven or zero, so no keys move it without ",
                 "distorting it. Make that scale even, or choose a joint above it.");
}

}  // namespace keyreel
