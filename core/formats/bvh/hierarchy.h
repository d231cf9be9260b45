// Reading the HIERARCHY section.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/bvh/words.h"
#include "core/formats/document.h"

namespace keyreel::bvh {

// What one value in each frame drives.
struct Column {
  int joint = 0;
  v1::Channel channel = v1::CHANNEL_UNSPECIFIED;
  // 0 for X, 1 for Y, 2 for Z.
  int axis = 0;
};

struct Hierarchy {
  // Valid, and in metres.
  Skeleton skeleton;
  // In file order.
  std::vector<Column> columns;
};

// Reads up to and including the word MOTION. `unit` is in metres.
absl::StatusOr<Hierarchy> ReadHierarchy(Words& words, double unit, Warnings& warnings);

// Nothing if it is too large. Never -0, so that how a tool rounds to zero changes no track.
std::optional<float> ToFloat(double number);

}  // namespace keyreel::bvh
