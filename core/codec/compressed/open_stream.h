#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/codec/compressed/kernels.h"
#include "core/codec/compressed/lattice.h"
#include "core/codec/compressed/rows.h"
#include "keyreel/codec/compressed_clip.h"

namespace keyreel {

// All that sampling a pose reads, but for the stream's own bytes. Its tables follow it in one piece of memory: with a
// cold cache, each page that a pose touches costs more than the arithmetic for all of it.
struct alignas(64) CompressedClip::PoseIndex {
  SampleFinder finder;
  size_t joints = 0;
  Rows rows;
  absl::Span<const PoseTables::Group> groups;
  const PoseTables::Lanes* lanes = nullptr;
};

struct CompressedClip::Stream {
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  // A PoseIndex, and then its tables.
  std::vector<Line> index;
  Guide guide;

  IndexedRows curves;
  // The curve of each of those channels.
  std::vector<uint32_t> curve_targets;
  std::vector<std::string> curve_names;
  StreamHead head;
  // In the runtime layout. The rows point into them.
  std::shared_ptr<const std::string> bytes;

  absl::Status Read(std::shared_ptr<const std::string> stream);
  void Index(const IndexedRows& poses);
  void MakeGuide(const PoseIndex& own, size_t segments);
};

}  // namespace keyreel
