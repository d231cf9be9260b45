// Keeping Clip::keyframes in step with the keys.
#pragma once

#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// Whether it, or one of its Poses, carries the authoring tool's own data.
bool HasOpaque(const v1::KeyframeRecord& keyframe);

// The time of the clip's keyframe at `seconds`, to within the sampler's tolerance, or else `seconds`.
double OnKeyframe(const Clip& clip, double seconds);

// After an edit of the keys or events of a clip that has a keyframe list: adds a keyframe at each new time, removes
// those that the edit emptied unless they hold opaque data, and gives a Pose a weight only if it is a key. `before` has
// the same timeline.
void FollowKeys(const Clip& before, Clip& clip);

// The same after an edit that moved the keyframes itself, and so empties none.
inline void FollowKeys(Clip& clip) { FollowKeys(Clip(), clip); }

// Takes the records of these joints' Poses along with their keys, before FollowKeys. `moved` gives a key's new time.
void MovePoses(const std::set<std::string>& joints, absl::FunctionRef<double(double)> moved, Clip& clip);

}  // namespace keyreel
