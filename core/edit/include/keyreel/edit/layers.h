// Key layers: corrections on top of a clip's own keys. keyreel/edit/keys.h edits their keys, and has the rules that
// every edit keeps.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// An empty layer, above the others.
absl::StatusOr<Clip> AddLayer(Clip clip, const std::string& name);
absl::StatusOr<Clip> MuteLayer(Clip clip, const std::string& name, bool muted);
absl::StatusOr<Clip> RemoveLayer(Clip clip, const std::string& name);

// The joint's local transform at `seconds` (clamped), with the layers that are not muted.
absl::StatusOr<Transform> JointPoseAt(const Clip& clip, const Skeleton& skeleton, const std::string& joint,
                                      double seconds);

// Keys all three channels of `joint` in a layer that is not muted, so that with every layer applied its transform at
// `seconds` is `local`. A joint's only key offsets the whole clip.
absl::StatusOr<Clip> KeyPoseOnLayer(Clip clip, const Skeleton& skeleton, const std::string& layer,
                                    const std::string& joint, double seconds, const Transform& local);

// Puts the layers that are not muted into the clip's own keys, and removes them. Each joint stays within 0.1 mm and
// 0.01 degrees of where it was relative to its parent, between keys too.
absl::StatusOr<Clip> BakeLayers(const Clip& clip, const Skeleton& skeleton);

}  // namespace keyreel
