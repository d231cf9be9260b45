// The rules that the settings of clips and skeletons keep.
#pragma once

#include <google/protobuf/message.h>

#include "absl/status/status.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

// ValidateMessage, and what holds at any depth of settings and compositions: a choice is made, the entries of a list
// have names that differ, a reference is well formed and a rotation is not zero.
absl::Status ValidateChoices(const google::protobuf::Message& message);

// `user` is what names the joint, for the error.
absl::Status RequireJoint(absl::string_view user, const std::string& joint, const JointIndex& joints);

// Gives an error that names `setting` unless `value` is from `low` to `high`.
absl::Status CheckRange(absl::string_view setting, double value, double low, double high);

absl::Status ValidateSettings(const v1::ClipSettings& settings, const JointIndex& joints);
absl::Status ValidateSettings(const v1::SkeletonSettings& settings, const JointIndex& joints);

}  // namespace keyreel
