// A clip as Keyframes holding trees of Poses. keyreel/v1/keyframes.proto has the same fields.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// The most levels in a tree of Poses. Copying or destroying one recurses, so this keeps it within a small stack.
inline constexpr int kMaxPoseDepth = 512;
// The most Poses and NumberPoses that ToKeyframes makes. They take several times the memory of the clip's tracks.
inline constexpr size_t kMaxPoses = 1000000;

// One joint in one Keyframe.
struct Pose {
  std::string name;
  // The change from the joint's rest, in the joint's own frame: the joint's local transform is rest * delta.
  Transform delta;
  // Zero makes no key: the Pose only gives its children a parent.
  float weight = 1;
  // The way to this joint's next key. Not EASING_CUBIC, as a Pose has no tangents.
  v1::Easing easing = v1::EASING_LINEAR;
  std::vector<Pose> children;
  // Carried for the authoring tool and never read.
  std::string opaque;
};

// One curve in one Keyframe.
struct NumberPose {
  std::string name;
  float value = 0;
  v1::Easing easing = v1::EASING_LINEAR;
};

// An event at a Keyframe's time.
struct Marker {
  std::string name;
  std::string value;
};

struct Keyframe {
  // Seconds; may be negative.
  double time = 0;
  // Any name but "" and "Keyframe" is also an event.
  std::string name;
  // The Poses of joints at the top of the hierarchy.
  std::vector<Pose> poses;
  std::vector<NumberPose> numbers;
  std::vector<Marker> markers;
  std::string opaque;
};

// Builds a clip that ends at the last of `keyframes`, which may come in any order. It is on `rig` if one is given, and
// otherwise on a placeholder skeleton made from the Poses. Duplicate part names are an error that names them.
// Keyframes at one time are merged, unless they key the same joint or curve. With a rig, a tree of Poses may start
// below its top or skip levels, and Poses for parts that it lacks are left out, with a line in `warnings`.
absl::StatusOr<Bundle> FromKeyframes(absl::Span<const Keyframe> keyframes, const Skeleton* rig = nullptr,
                                     std::vector<std::string>* warnings = nullptr);

// The reverse, in time order. What Poses cannot hold exactly, such as a cubic span, is baked at the clip's frame rate,
// with a line in `warnings`. `clip` must be valid on `skeleton`. Each tree starts at the skeleton's top, siblings come
// in the skeleton's order and NumberPoses in name order, and a Keyframe that is no event has the name "".
absl::StatusOr<std::vector<Keyframe>> ToKeyframes(const Clip& clip, const Skeleton& skeleton,
                                                  std::vector<std::string>* warnings = nullptr);

}  // namespace keyreel
