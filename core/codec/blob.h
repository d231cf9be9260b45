// Payloads as they are stored and sent: losslessly coded, each with its kind and coding version.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/model/payload.h"
#include "keyreel/model/limits.h"

namespace keyreel {

// No valid payload is coded to more than this.
inline constexpr uint64_t kMaxCodedBlobBytes = kMaxBlobBytes + (kMaxBlobBytes >> 3);

std::string EncodeBlob(const Payload& payload);

// Takes any bytes. The payload is valid on its own, and no memory is taken for a size that is only claimed.
// Damage is INVALID_ARGUMENT, and a newer coding is UNIMPLEMENTED.
absl::StatusOr<Payload> DecodeBlob(absl::string_view blob);

}  // namespace keyreel
