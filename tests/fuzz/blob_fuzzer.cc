// Any bytes are refused, or decode to a payload that survives being coded again.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "core/codec/blob.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto payload = keyreel::DecodeBlob({reinterpret_cast<const char*>(data), size});
  if (!payload.ok()) return 0;
  const auto again = keyreel::DecodeBlob(keyreel::EncodeBlob(*payload));
  if (!again.ok() || keyreel::DigestOf(*again) != keyreel::DigestOf(*payload)) std::abort();
  return 0;
}
