#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/codec/compressed/lattice.h"

namespace keyreel {

// `bytes` are all that follows the head of a packed stream.
absl::StatusOr<Lattice> Unpack(StreamHead head, absl::string_view bytes);

}  // namespace keyreel
