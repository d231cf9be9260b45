// Clips for benchmarks: a chain of joints that all sway, with a capture's noise.
#pragma once

#include <cstddef>

#include "keyreel/model/bundle.h"

namespace keyreel {

Bundle Sway(int joints, size_t keys, unsigned seed);

// How many keys make its tracks take about `bytes` as they are stored.
size_t KeysFor(int joints, size_t bytes);
Bundle SwayingClip(int joints, size_t bytes, unsigned seed);

size_t StoredBytes(const Bundle& bundle);

}  // namespace keyreel
