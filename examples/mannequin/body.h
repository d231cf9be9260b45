// The mannequin's mesh.
#pragma once

#include "absl/status/statusor.h"
#include "keyreel/model/mesh.h"

namespace keyreel::mannequin {

// A figure 1.75 m tall, with shoes and a visor, skinned to `rig`, which is from MakeRig.
absl::StatusOr<MeshPtr> MakeBody(const Skeleton& rig);

}  // namespace keyreel::mannequin
