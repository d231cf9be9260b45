#include <cstddef>
#include <cstdint>

#include "tests/fuzz/krc_check.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keyreel::CheckKrc({reinterpret_cast<const char*>(data), size}, keyreel::StreamLayout::kPacked);
  return 0;
}
