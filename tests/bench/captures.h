// The motion captures that the benchmarks run on.
#pragma once

#include <cstddef>
#include <vector>

#include <benchmark/benchmark.h>

#include "keyreel/model/clip.h"
#include "keyreel/model/skeleton.h"

namespace keyreel {

struct Capture {
  Skeleton skeleton;
  Clip clip;
  // Each frame's local pose.
  std::vector<std::vector<Transform>> frames;
};

// The BVH files in the corpus's cmu folder, read once. If there are none, it skips the benchmark and gives none.
const std::vector<Capture>& Captures(benchmark::State& state);

// Their frames, all told.
size_t CountFrames(const std::vector<Capture>& captures);

}  // namespace keyreel
