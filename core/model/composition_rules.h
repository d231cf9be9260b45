// The rules that a composition keeps on its own, whatever it refers to.
#pragma once

#include <google/protobuf/descriptor.h>

#include "absl/status/status.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

absl::Status ValidateComposition(const v1::Composition& composition, const JointIndex& joints);

// Whether a field of ClipSettings means anything to this kind of composition.
bool SettingApplies(const google::protobuf::FieldDescriptor& setting, const v1::Composition& composition);

}  // namespace keyreel
