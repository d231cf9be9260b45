// Whatever is read must be refused or survive being written and read again.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/formats/gltf/gltf.h"

namespace keyreel {
namespace {

bool IsValid(const Document& document) {
  for (const Clip& clip : document.clips) {
    if (!Validate(clip, document.skeleton).ok()) return false;
  }
  return Validate(Bundle{document.skeleton, document.mesh}).ok();
}

void Fuzz(const MemoryBytes& bytes) {
  // In a folder that does not exist, so that no side file is read.
  const std::filesystem::path path = "no such folder/fuzz.glb";
  Warnings warnings;
  const absl::StatusOr<Document> document = ReadGltf(bytes, path, {}, warnings);
  if (!document.ok() || !IsValid(*document)) return;
  MemoryBytes written;
  const absl::Status status = WriteGlb(*document, {}, written, warnings);
  if (absl::IsInternal(status)) std::abort();
  if (status.ok() && !ReadGltf(written, path, {}, warnings).ok()) std::abort();
}

}  // namespace
}  // namespace keyreel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keyreel::Fuzz(keyreel::MemoryBytes(std::string(reinterpret_cast<const char*>(data), size)));
  return 0;
}
