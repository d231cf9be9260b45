#include "core/platform/bytes.h"

#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<std::string> ByteSource::Read(uint64_t offset, uint64_t length) const {
  if (offset > size() || length > size() - offset) {
    return Invalid("it ends after ", size(), " bytes, before its contents do. Copy or export it again.");
  }
  std::string bytes(length, '\0');
  KEYREEL_RETURN_IF_ERROR(ReadInto(offset, bytes));
  return bytes;
}

absl::Status MemoryBytes::Write(absl::string_view bytes) {
  bytes_.append(bytes.data(), bytes.size());
  return absl::OkStatus();
}

absl::Status MemoryBytes::ReadInto(uint64_t offset, std::string& bytes) const {
  bytes_.copy(bytes.data(), bytes.size(), offset);
  return absl::OkStatus();
}

}  // namespace keyreel
