// The vector code that samples a stream. Every target does the same IEEE operations in the same order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/codec/compressed/lattice.h"
#include "core/codec/compressed/rows.h"

namespace keyreel {

// What turns channels into the transforms of joints.
struct PoseTables {
  // One number for each joint of a group.
  struct alignas(64) Lanes {
    std::array<float, kGroupJoints> numbers{};
  };

  struct Group {
    uint32_t first_channel = 0;
    // In `lanes`: three of translation; four of rotation; four of axes if it turns; three of scale if it is scaled.
    uint32_t first_lanes = 0;
    // For each part, a bit for each joint that has a channel.
    std::array<uint16_t, kParts> masks{};
    uint8_t joints = 0;
    uint8_t channels = 0;
    bool turns = false;
    bool scaled = false;
  };

  std::vector<Group> groups;
  std::vector<Lanes> lanes;
};

PoseTables MakePoseTables(const StreamHead& head);

// Writes `groups`, whose numbers are in `lanes`, into the ten planes of a LocalPose, from their starts. The planes are
// `stride` floats apart and aligned to 64 bytes. Padding is left alone, or gets identity transforms.
void SampleGroups(const Rows& rows, absl::Span<const PoseTables::Group> groups, const PoseTables::Lanes* lanes,
                  SamplePlace place, float* planes, size_t stride);

// Adds each channel to `values`, at the index that `targets` gives for it.
void AddChannels(const Rows& rows, SamplePlace place, const uint32_t* targets, float* values);

}  // namespace keyreel
