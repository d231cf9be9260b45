// How closely each track must be followed for the whole skeleton to stay within 0.01 cm.
#pragma once

#include <vector>

#include "keyreel/model/clip.h"

namespace keyreel::fbx_writer {

// Metres.
inline constexpr double kPromisedError = 1e-4;

struct Tolerance {
  // Metres in the parent's space.
  double translation = 0;
  // Radians.
  double rotation = 0;
  double scale = 0;

  double Of(v1::Channel channel) const {
    if (channel == v1::CHANNEL_ROTATION) return rotation;
    return channel == v1::CHANNEL_TRANSLATION ? translation : scale;
  }
};

// One for each joint. `joints` is the skeleton's index.
std::vector<Tolerance> ShareTolerance(const Skeleton& skeleton, const JointIndex& joints, const Clip& clip);

// An estimate of the metres by which single precision alone may move the worst joint, however many keys there are.
double RoundingError(const Skeleton& skeleton, const JointIndex& joints, const Clip& clip);

}  // namespace keyreel::fbx_writer
