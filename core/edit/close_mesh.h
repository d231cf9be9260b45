// Telling a mesh that has only been through an FBX file from one that was changed.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/model/payload.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/v1/manifest.pb.h"

namespace keyreel {

using PayloadLoader = absl::FunctionRef<absl::StatusOr<Payload>(const v1::BlobRef&)>;

// Whether they agree, but for rounding, in all that is read from FBX: each triangle's corners as their joints see them,
// with their weights, morphs and coordinates, and the materials. The order of parts, of vertices and of a skin's joints
// does not matter. Their outlines must be valid. It holds one part of each at a time.
absl::StatusOr<bool> SameInFbx(const v1::MeshManifest& stored, const v1::MeshManifest& returned,
                               const Skeleton& skeleton, PayloadLoader load_stored, PayloadLoader load_returned);

}  // namespace keyreel
