// Counting allocations, in a test program that links keyreel_test_allocations.
#pragma once

#include <cstddef>

namespace keyreel {

// How many the calling thread has made.
size_t Allocations();

}  // namespace keyreel
