// Any text is refused, or is a lock whose files stay in their folder and that reads the same once written.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "core/formats/shipping/lock_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto lock = keyreel::ParseSyncLock({reinterpret_cast<const char*>(data), size});
  if (!lock.ok()) return 0;
  for (const keyreel::LockedFile& file : lock->files) {
    const std::filesystem::path path(file.file);
    if (path.is_absolute() || path.lexically_normal() != path || *path.begin() == "..") std::abort();
  }
  const auto again = keyreel::ParseSyncLock(keyreel::FormatSyncLock(*lock));
  if (!again.ok() || again->files != lock->files) std::abort();
  return 0;
}
