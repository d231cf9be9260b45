// Between Roblox's two kinds of clip and Keyreel's.
#pragma once

#include <cstddef>

#include "core/formats/roblox/findings.h"
#include "core/formats/roblox/rig_choice.h"

namespace keyreel::roblox {

// Each reader gives the motion and events, and takes what it has read out of the instance, which is left with the
// properties and children that are the caller's to carry.

absl::StatusOr<Clip> ReadSequence(Instance& sequence, const JointFinder& joints, Findings& findings);

// `keys_left` is how many more keys the file's curves may make.
absl::StatusOr<Clip> ReadCurves(Instance& animation, const JointFinder& joints, size_t& keys_left, Findings& findings);

// These note what a KeyframeSequence has no place for, other than motion and the rig itself.
void NoteLosses(const Skeleton& skeleton, Findings& findings);
void NoteLosses(const Clip& clip, Findings& findings);

// A KeyframeSequence that is ready to be written. `clip` is valid on the skeleton.
absl::StatusOr<Instance> WriteSequence(const Clip& clip, const JointFinder& joints, Findings& findings,
                                       Warnings& warnings);

}  // namespace keyreel::roblox
