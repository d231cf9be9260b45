// The binary form: .rbxm and .rbxl.
#pragma once

#include <cstdint>
#include <vector>

#include "core/formats/document.h"
#include "core/formats/roblox/instance.h"

namespace keyreel::roblox {

inline constexpr absl::string_view kBinaryMagic = "<roblox!";
// The rest of the signature, and the version.
inline constexpr absl::string_view kBinarySignature{"\x89\xFF\r\n\x1A\n\0\0", 8};
inline constexpr absl::string_view kEndTag{"END\0", 4};

enum class BinaryType : uint8_t {
  kString = 0x01,
  kBool = 0x02,
  kInt32 = 0x03,
  kFloat = 0x04,
  kDouble = 0x05,
  kVector3 = 0x0E,
  kCFrame = 0x10,
  kToken = 0x12,
  kRef = 0x13,
  kInt64 = 0x1B,
  kSharedString = 0x1C,
};

// The instances at the top, with the properties that IsWanted. Holds one chunk at a time. Errors give the byte.
absl::StatusOr<std::vector<Instance>> ReadBinary(const ByteSource& bytes, Warnings& warnings);

// Compresses with LZ4. No value may be Unread or a Ref.
absl::Status WriteBinary(const std::vector<Instance>& instances, ByteSink& sink);

}  // namespace keyreel::roblox
