#pragma once

#include <cstdint>

namespace keyreel {

// Counts the blobs that one transaction of upkeep writes or removes, so that no other writer waits long for it.
struct Batch {
  static constexpr uint64_t kRows = 500;
  static constexpr uint64_t kBytes = uint64_t{16} << 20;

  void Add(uint64_t size) {
    ++rows;
    bytes += size;
  }
  bool full() const { return rows >= kRows || bytes >= kBytes; }

  uint64_t rows = 0;
  uint64_t bytes = 0;
};

}  // namespace keyreel
