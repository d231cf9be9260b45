// Which joints carry a character about.
#pragma once

#include <optional>
#include <vector>

#include "keyreel/model/clip.h"

namespace keyreel {

// The index of RootJoint.
int MainTraveller(const Clip& clip, const Skeleton& skeleton);

// `root`, and the highest joints that travel apart from it, in order.
std::vector<int> Travellers(const Clip& clip, const Skeleton& skeleton, int root);

// The most that RootJoint leans from how it rests, in degrees, at up to some hundreds of times through the clip. Hips
// lean, and a root on the ground does not. Root motion leans the whole character with it.
double RootTilt(const Clip& clip, const Skeleton& skeleton);

// The child of `joint` with the most joints under it, or kNoParent.
int LargestChild(const Skeleton& skeleton, int joint);

// Whether the clip has keys for its translation or rotation.
bool IsKeyed(const Clip& clip, const Joint& joint);

// The first keyed joint down the largest branch under `root`, if its translation is keyed.
std::optional<int> HipsUnder(const Clip& clip, const Skeleton& skeleton, int root);

}  // namespace keyreel
