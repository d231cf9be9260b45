// The .krc file: one compressed clip with its skeleton, and any clips that its settings refer to.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// The bytes of the file. The bundle's clip must be compressed, and its mesh is left out.
absl::StatusOr<std::string> EncodeKrc(const Bundle& bundle);

// Verifies a checksum of every byte, and gives a valid bundle whose clip is for CompressedClip::Open or Decompress.
// Damage is INVALID_ARGUMENT, and a file from a newer release UNIMPLEMENTED.
absl::StatusOr<Bundle> DecodeKrc(absl::string_view bytes);

}  // namespace keyreel
