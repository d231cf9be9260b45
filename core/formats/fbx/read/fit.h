// From anything that FBX curves drive to a track that plays the same.
#pragma once

#include <vector>

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "absl/functional/function_ref.h"
#include "core/formats/fbx/read/baked.h"
#include "keyreel/model/track.h"

namespace keyreel::fbx_in {

// A take's range, and how its ticks become a clip's seconds.
struct Timeline {
  Ticks second = 0;
  FrameRate rate;
  Ticks start = 0;
  Ticks stop = 0;

  // Since `start`. A time that only rounding keeps from a frame is that frame's.
  double Seconds(Ticks time) const;
  KeyTimes Times(const std::vector<Ticks>& ticks) const;
};

struct Sample {
  // Unused parts are 0. A rotation is x, y, z, w, of unit length.
  glm::dvec4 value{0.0};
  // The Euler angles behind it, in degrees, which show whole turns that `value` hides.
  glm::dvec3 winding{0.0};
};

using Motion = absl::FunctionRef<Sample(Ticks)>;

// The times of the keys of `depends`, repeats included, in order. Without any it is the take's start.
absl::StatusOr<std::vector<Ticks>> KeyTicks(const Dependencies& depends, const Timeline& timeline, Objects& objects);

// A track with a key at each of `ticks`, and more wherever it would otherwise stray from `motion` by over `tolerance`,
// which for a rotation is in radians. `depends.shape` is that of the value or, for a rotation, of its Euler angles.
// `baked`, if given, is the same rotation.
absl::StatusOr<TrackPtr> Fit(int width, Motion motion, const Dependencies& depends, const std::vector<Ticks>& ticks,
                             double tolerance, const Timeline& timeline, Objects& objects,
                             BakedRotation* baked = nullptr);

}  // namespace keyreel::fbx_in
