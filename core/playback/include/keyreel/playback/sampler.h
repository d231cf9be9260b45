// Reading a clip at any time. Nothing here allocates while sampling, and all of it is safe to call from many threads.
#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// A time within this many seconds of a key is that key.
inline constexpr double kKeyTolerance = 1e-6;

// Writes the track's value at `seconds` into `value`, which has track.width() numbers. The first and last keys hold
// outside the track. A rotation comes out with unit length; anything else is exact at a key.
void SampleTrack(const Track& track, double seconds, absl::Span<float> value);

// A clip's keys bound to a skeleton by joint name, with none of its settings: for those, see Player. It keeps what it
// needs of both, so it may outlive them.
class ClipSampler {
 public:
  struct Options {
    // Each joint holds its key until the next, whatever the easing.
    bool step = false;
    // Applies the key layers that are not muted.
    bool layers = false;
  };

  // Tracks for joints that `skeleton` lacks are ignored.
  ClipSampler(const Skeleton& skeleton, const Clip& clip) : ClipSampler(skeleton, clip, {false, false}) {}
  ClipSampler(const Skeleton& skeleton, const Clip& clip, Options options);

  // Writes local transforms at `seconds` (clamped to the clip) into `pose`, one for each joint.
  // Whatever has no track keeps its value, so start from RestPose.
  void SamplePose(double seconds, absl::Span<Transform> pose) const;

  // In the order of Clip::curves.
  const std::vector<std::string>& curve_names() const { return curve_names_; }
  // Writes one value for each of curve_names(), at `seconds` (clamped).
  void SampleCurves(double seconds, absl::Span<float> values) const;

 private:
  struct BoundTrack {
    int joint;
    v1::Channel channel;
    TrackPtr track;
  };

  double length_;
  bool tracks_start_at_first_key_;
  bool step_;
  std::vector<BoundTrack> tracks_;
  // Layer after layer, and within a joint in the order of the channels.
  std::vector<BoundTrack> offsets_;
  std::vector<std::string> curve_names_;
  std::vector<TrackPtr> curves_;
};

// Each joint's rest transform.
std::vector<Transform> RestPose(const Skeleton& skeleton);

}  // namespace keyreel
