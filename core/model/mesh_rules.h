// The rules that a mesh keeps, in pieces that a manifest is checked with too.
#pragma once

#include "absl/status/status.h"
#include "core/model/payload.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

// A copy without the parts' geometry and the images' data.
v1::Mesh ToOutline(const v1::Mesh& mesh);

// Everything that needs neither geometry nor a skeleton.
absl::Status ValidateMeshOutline(const v1::Mesh& outline);

// That a part of a valid outline agrees with its geometry.
absl::Status ValidatePartShape(const v1::Mesh& outline, int part, const Shape& geometry);

absl::Status ValidateMeshJoints(const v1::Mesh& outline, const JointIndex& joints);

}  // namespace keyreel
