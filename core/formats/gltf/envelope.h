// What holds a file's JSON and its buffer: the chunks of a .glb, or the text of a .gltf.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/platform/bytes.h"

namespace keyreel::gltf {

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Envelope {
  // UTF-8, with no byte order mark or padding.
  std::string json;
  // Where a .glb's own buffer lies in the file.
  std::optional<ByteRange> binary;
};

absl::StatusOr<Envelope> ReadEnvelope(const ByteSource& bytes);

enum class Packing { kGlb, kDataUri };

// `json` is an object with members, but no "buffers". `write_buffer` writes `buffer_size` bytes, a multiple of four.
absl::Status WriteEnvelope(Packing packing, std::string json, uint64_t buffer_size,
                           absl::FunctionRef<absl::Status(ByteSink&)> write_buffer, ByteSink& sink);

}  // namespace keyreel::gltf
