// Reading the MOTION section.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "core/formats/bvh/hierarchy.h"
#include "core/formats/bvh/words.h"

namespace keyreel::bvh {

// Reads from after the word MOTION. Gives a clip with no name, or nothing if there are no frames.
absl::StatusOr<std::optional<Clip>> ReadMotion(Words& words, const Hierarchy& hierarchy, double unit,
                                               Warnings& warnings);

}  // namespace keyreel::bvh
