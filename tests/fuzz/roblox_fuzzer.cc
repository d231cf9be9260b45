// Any bytes are refused, or give a valid document; and whatever is written of it can be read again.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/formats/roblox/roblox.h"

namespace keyreel {
namespace {

void Check(const std::string& bytes) {
  // A curve with two keys can stand for a million baked frames, which would only slow the search.
  constexpr double kMostSecondsWritten = 10;
  constexpr uint64_t kMostBytesWritten = 100000;
  Warnings warnings;
  const auto document = ReadRoblox(MemoryBytes(bytes), "fuzz.rbxm", {}, warnings);
  if (!document.ok()) return;
  if (!Validate(Bundle{document->skeleton, document->mesh}).ok()) std::abort();
  for (const Clip& clip : document->clips) {
    if (!Validate(clip, document->skeleton).ok()) std::abort();
    if (clip.length > kMostSecondsWritten || DecodedBytes(clip) > kMostBytesWritten) return;
    for (const auto& [name, curve] : clip.curves) {
      if (curve->times().front() < -kMostSecondsWritten) return;
    }
    for (const auto& [target, track] : clip.tracks) {
      if (track->times().front() < -kMostSecondsWritten) return;
    }
  }
  MemoryBytes written;
  if (!(bytes.size() % 2 == 0 ? WriteRbxm : WriteRbxmx)(*document, {}, written, warnings).ok()) return;
  const auto again = ReadRoblox(written, "fuzz.rbxm", {.mesh = false}, warnings);
  if (!again.ok() || again->clips.size() != document->clips.size()) std::abort();
}

}  // namespace
}  // namespace keyreel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keyreel::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
