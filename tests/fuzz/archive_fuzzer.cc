// Any bytes are refused, or are records that can be written again as an archive that verifies.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "server/library/archive_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const keyreel::MemoryBytes bytes(std::string(reinterpret_cast<const char*>(data), size));
  keyreel::VerifyArchive(bytes).IgnoreError();
  keyreel::MemoryBytes again;
  keyreel::ArchiveWriter writer(again);
  const auto copy = [&](const keyreel::v1::ArchiveRecord& record) { return writer.Add(record); };
  if (!writer.Start().ok() || !keyreel::ReadArchive(bytes, copy).ok()) return 0;
  if (!writer.Finish().ok() || !keyreel::VerifyArchive(again).ok()) std::abort();
  return 0;
}
