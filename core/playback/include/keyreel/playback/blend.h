// Arithmetic on whole poses, with the widest vector instructions that the processor has.
//
// The poses of one call have the same size, and rotations of unit length. Each function changes its last pose in place
// and does not allocate. `joint_weights` is empty, or has one number for each joint, which multiplies `weight`.
#pragma once

#include "absl/types/span.h"
#include "keyreel/model/local_pose.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// Moves `pose` towards `target`: translation and scale along a line, and rotation by a normalised lerp the shorter way
// round. A joint whose weight is 0 keeps its bits, and one whose weight is 1 gets those of `target`.
void BlendPose(const LocalPose& target, float weight, LocalPose& pose, absl::Span<const float> joint_weights = {});

// To blend many poses at once: ClearSum, AccumulatePose for each, with weights that total 1, and NormalizeRotations.
void ClearSum(LocalPose& sum);
// Adds `weight` times `pose`, with each rotation taken from the same hemisphere as the sum so far.
void AccumulatePose(const LocalPose& pose, float weight, LocalPose& sum, absl::Span<const float> joint_weights = {});
// Takes rotations of any length. One that has unit length keeps its bits, and one that has none becomes the identity.
void NormalizeRotations(LocalPose& pose);

// Turns `pose` into its difference from `base`: t - tb, q * inverse(qb) and s / sb, where a scale of 0 in `base`
// gives 0. So the identity transform means no difference, and differences can be blended like poses.
void MakeAdditive(const LocalPose& base, LocalPose& pose);
// Adds `weight` of a difference to `pose`: t + w dt, nlerp(identity, dq, w) * q and s * lerp(1, ds, w).
// A joint whose weight is 0 keeps its bits.
void ApplyAdditive(const LocalPose& additive, float weight, LocalPose& pose,
                   absl::Span<const float> joint_weights = {});

// The same in mesh space, where a joint's rotation is the product of those from the top joint down to it. Translation
// and scale stay local. `scratch` is overwritten.
void MakeMeshSpaceAdditive(const Skeleton& skeleton, const LocalPose& base, LocalPose& pose, LocalPose& scratch);
// A joint whose own weight is 0 keeps facing the way that it did, however its parent turns.
void ApplyMeshSpaceAdditive(const Skeleton& skeleton, const LocalPose& additive, float weight, LocalPose& pose,
                            absl::Span<const float> joint_weights = {});

}  // namespace keyreel
