// Any bytes are refused, or give a valid document; and whatever is written of it can be read again.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/formats/bvh/bvh.h"

namespace keyreel {
namespace {

void Check(const std::string& text) {
  // A few bytes with no channels can stand for millions of frames, which would only slow the search.
  constexpr double kMostFramesWritten = 1000;
  Warnings warnings;
  const auto document = ReadBvh(MemoryBytes(text), "fuzz.bvh", {}, warnings);
  if (!document.ok()) return;
  if (!Validate(document->skeleton).ok()) std::abort();
  for (const Clip& clip : document->clips) {
    if (!Validate(clip, document->skeleton).ok()) std::abort();
    if (clip.length * clip.frame_rate.PerSecond() > kMostFramesWritten) return;
  }
  MemoryBytes written;
  if (!WriteBvh(*document, {.unit = 0.01}, written, warnings).ok()) return;
  if (!ReadBvh(written, "fuzz.bvh", {}, warnings).ok()) std::abort();
}

}  // namespace
}  // namespace keyreel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keyreel::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
