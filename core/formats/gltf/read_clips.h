// A file's animations as clips.
#pragma once

#include <string>
#include <vector>

#include "core/formats/gltf/hierarchy.h"
#include "core/formats/gltf/input.h"
#include "keyreel/model/clip.h"

namespace keyreel::gltf {

// Whether Keyreel wrote the file and its Fingerprint still matches.
absl::StatusOr<bool> IsIntact(Input& input, const Hierarchy& hierarchy);

// One clip for each animation. If the file is `intact`, originals replace their stand-ins. An animation with no name
// takes `file_name` if it is the only one.
absl::StatusOr<std::vector<Clip>> ReadClips(Input& input, const Hierarchy& hierarchy, bool intact,
                                            const std::string& file_name);

}  // namespace keyreel::gltf
