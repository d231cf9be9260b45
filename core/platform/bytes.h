// Where readers get their bytes and writers put them, so that neither holds a whole file in memory.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  virtual uint64_t size() const = 0;

  // Returns exactly `length` bytes from `offset`. A range past the end is an error, and allocates nothing.
  absl::StatusOr<std::string> Read(uint64_t offset, uint64_t length) const;

 private:
  virtual absl::Status ReadInto(uint64_t offset, std::string& bytes) const = 0;
};

class ByteSink {
 public:
  virtual ~ByteSink() = default;

  virtual absl::Status Write(absl::string_view bytes) = 0;
};

// Bytes in memory: reads what it was made with and what was written since.
class MemoryBytes : public ByteSource, public ByteSink {
 public:
  explicit MemoryBytes(std::string bytes = {}) : bytes_(std::move(bytes)) {}

  const std::string& bytes() const { return bytes_; }
  uint64_t size() const override { return bytes_.size(); }
  absl::Status Write(absl::string_view bytes) override;

 private:
  absl::Status ReadInto(uint64_t offset, std::string& bytes) const override;

  std::string bytes_;
};

}  // namespace keyreel
