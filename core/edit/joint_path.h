// One joint of a clip, followed through the world.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "keyreel/model/clip.h"
#include "keyreel/playback/sampler.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// It samples only the joint and those above it. It keeps their tracks, as they were when it was made.
class JointPath {
 public:
  struct Place {
    WorldTransform parent;
    // As it is shown.
    WorldTransform world;
    // Without the joint's own key layers, which follow whatever its keys do.
    WorldTransform keyed;
  };

  JointPath(const Clip& clip, const Skeleton& skeleton, int joint);

  Place At(double seconds) const;
  const WorldTransform& rest() const { return rest_; }

  // The tracks that move it, and those that turn it.
  std::vector<const Track*> Sources(v1::Channel channel) const;
  // Those of the joints above it.
  const std::vector<const Track*>& parent_sources() const { return parent_sources_; }

 private:
  Skeleton chain_;
  Clip part_;
  ClipSampler shown_;
  ClipSampler keyed_;
  WorldTransform rest_;
  std::vector<const Track*> parent_sources_;
  std::vector<std::pair<v1::Channel, const Track*>> own_sources_;
  bool has_offset_ = false;
};

// The translation and rotation that put a joint at `position`, with `axes` as its WorldTransform::unscaled_basis.
// `exact` is cleared if the parent's scale is uneven or zero, so that none do.
Transform LocalFor(const WorldTransform& parent, v1::ScaleInheritance inheritance, const glm::dvec3& position,
                   const glm::dmat3& axes, bool& exact);

// The error for that.
absl::Status UnevenScale(const std::string& joint);

}  // namespace keyreel
