// Taking joints out of a valid skeleton, and hanging others elsewhere, while each that stays rests where it did.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// In place of a parent.
inline constexpr int kRemovedJoint = -2;

// Joint i hangs from parents[i] or, if that one is removed, from the nearest above it that is not. It has no sockets or
// settings. Gives INVALID_ARGUMENT if a joint would hang from itself, or none would be left.
absl::StatusOr<Skeleton> Rehang(const Skeleton& skeleton, std::vector<int> parents);

// For each joint of `from`, itself or the nearest above it that `to` has too, as an index of `from`; or kNoParent.
std::vector<int> NearestShared(const Skeleton& from, const Skeleton& to);

using JointTransforms = google::protobuf::RepeatedPtrField<v1::JointTransform>;

// For a pose of `from` that lists the joints that are not at rest, the same for `to`: each shared joint stays where it
// is.
JointTransforms CarryPose(const JointTransforms& pose, const Skeleton& from, const Skeleton& to);

// `to` with the sockets and settings of `from`, but for those of a name that it has itself. A socket on a joint that
// `to` lacks moves to the nearest above it. Whatever has to go gets a line in `warnings`.
Skeleton CarrySocketsAndSettings(const Skeleton& from, Skeleton to, std::vector<std::string>& warnings);

}  // namespace keyreel
