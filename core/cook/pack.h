#pragma once

#include <string>

#include "core/codec/compressed/lattice.h"

namespace keyreel {

// The stream in the packed layout. `lattice` is left as it was.
std::string PackedStream(Lattice& lattice);

}  // namespace keyreel
