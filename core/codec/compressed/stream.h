// The bytes in Clip::compressed: a format version, a layout, a head, and the channels in that layout.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "core/codec/compressed/lattice.h"
#include "core/codec/compressed/rows.h"
#include "core/codec/fields.h"

namespace keyreel {

enum class StreamLayout : uint8_t { kRuntime, kPacked };

struct StreamStart {
  StreamLayout layout;
  StreamHead head;
};

// Everything before the channels.
void PutStreamStart(StreamLayout layout, const StreamHead& head, std::string& out);
absl::StatusOr<StreamStart> ReadStreamStart(FieldReader& fields);

// Gives OUT_OF_RANGE as PutRows does.
absl::StatusOr<std::string> RuntimeStream(const Lattice& lattice, RowEffort effort);

}  // namespace keyreel
