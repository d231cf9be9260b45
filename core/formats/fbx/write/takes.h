// Clips as takes, which FBX calls AnimationStacks.
#pragma once

#include <cstdint>
#include <vector>

#include "core/formats/fbx/write/geometry.h"
#include "core/formats/fbx/write/layout.h"
#include "core/formats/fbx/write/objects.h"

namespace keyreel::fbx_writer {

inline constexpr int64_t kTicksPerSecond = 46186158000;

struct TickRange {
  int64_t start = 0;
  int64_t stop = 0;
};

// Whether FBX's times reach the clip's first frame. If not, its take starts at frame 0.
bool KeepsFirstFrame(const Clip& clip, const FrameRate& file_rate);

TickRange RangeOf(const Clip& clip, const FrameRate& file_rate);

// `models` has an ID for each of layout.nodes.
absl::Status WriteTakes(const Document& document, const Layout& layout, const std::vector<Id>& models,
                        const MorphChannels& channels, Objects& objects);

}  // namespace keyreel::fbx_writer
