// Posing a character by hand, and keying the result.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"
#include "keyreel/playback/world.h"

namespace keyreel {

// How far each joint has been moved from where the animation has it, in its own axes, as a key layer would.
using PoseOffsets = std::map<std::string, Transform>;

Transform WithOffset(const Transform& local, const Transform& offset);

// The offset that takes `from` to `to`. Along an axis that `from` has flattened, there is none.
Transform OffsetBetween(const Transform& from, const Transform& to);

// Keys each joint of `offsets` at `seconds` so that it plays with its offset: in `layer`, which is made if need be, or
// in the clip's own tracks if that is empty. keyreel/edit/keys.h has the rules that every edit keeps.
absl::StatusOr<Clip> KeyPose(Clip clip, const Skeleton& skeleton, const PoseOffsets& offsets, const std::string& layer,
                             double seconds);

// For each of the mesh's skins, the matrices from its vertices to the world. `world` has one entry for each of
// `joints`.
std::vector<std::vector<glm::dmat4>> SkinPalettes(const v1::Mesh& mesh, const JointIndex& joints,
                                                  absl::Span<const WorldTransform> world);

}  // namespace keyreel
