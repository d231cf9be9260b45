// Any text is refused, or is a joint map that reads the same once written.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "keyreel/edit/retarget.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto map = keyreel::ParseJointMap({reinterpret_cast<const char*>(data), size});
  if (!map.ok()) return 0;
  const auto again = keyreel::ParseJointMap(keyreel::FormatJointMap(*map));
  if (!again.ok() || *again != *map) std::abort();
  return 0;
}
