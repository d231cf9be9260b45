// The lines of a text file, read a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/platform/bytes.h"

namespace keyreel {

// Lines end with LF, CRLF or CR. A byte-order mark is dropped, and UTF-16 that has one becomes UTF-8.
class Lines {
 public:
  // `bytes` must outlive this.
  explicit Lines(const ByteSource& bytes) : bytes_(bytes) {}

  // The next line without its ending, valid until the next call; or nothing after the last.
  absl::StatusOr<std::optional<absl::string_view>> Next();

  // Of the line last given, from 1.
  size_t number() const { return number_; }

  // No fewer than the characters that are still to come.
  uint64_t bytes_left() const { return bytes_.size() - offset_ + buffer_.size() - start_; }

 private:
  enum class Encoding { kBytes, kUtf16Little, kUtf16Big };

  absl::Status ReadBlock();
  void AppendUtf16(absl::string_view block);

  const ByteSource& bytes_;
  uint64_t offset_ = 0;
  Encoding encoding_ = Encoding::kBytes;
  // The first half of a surrogate pair, or 0.
  uint32_t high_surrogate_ = 0;
  std::string buffer_;
  size_t start_ = 0;
  bool after_carriage_return_ = false;
  size_t number_ = 0;
};

}  // namespace keyreel
