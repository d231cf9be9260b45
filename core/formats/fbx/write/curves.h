// Tracks as FBX's curves, which are stepped, linear or cubic, and hold rotations as Euler angles.
#pragma once

#include <cstdint>
#include <vector>

#include <glm/vec3.hpp>

#include "absl/status/statusor.h"
#include "keyreel/model/track.h"

namespace keyreel::fbx_writer {

enum class Interpolation : uint8_t { kStep, kLinear, kCubic };

// Up to three curves that share their times. A rotation is XYZ Euler angles in degrees.
struct Curves {
  struct Key {
    double time = 0;
    glm::vec3 value{0};
    // These describe the span after the key. Slopes are per second.
    Interpolation interpolation = Interpolation::kLinear;
    glm::vec3 leaving{0};
    glm::vec3 arriving{0};
  };

  std::vector<Key> keys;
};

struct CurveRequest {
  // From the track's unit to the file's. It is not applied to rotations.
  double factor = 1;
  // How far the curves may stray between keys, in the track's unit or in radians.
  double tolerance = 0;
  // Added keys fall on its frames where they can.
  FrameRate rate;
  // The value without animation, in the file's unit. A rotation's first angles are the nearest to it.
  glm::dvec3 rest{0};
  // Whether `rest` holds from time 0 until the first key.
  bool rests_until_first_key = false;
};

// Keeps every key of `track`, and adds those that it takes to play the same.
absl::StatusOr<Curves> MakeCurves(const Track& track, const CurveRequest& request);

}  // namespace keyreel::fbx_writer
