#pragma once

#include <vector>

#include "absl/types/span.h"
#include "core/codec/compressed/packed_model.h"

namespace keyreel {

// The terms that best predict the last of `channels` from `begin` up to `end`, as far as each saves more than it costs.
// They are in order of distance and then of lag.
std::vector<Term> SearchTerms(absl::Span<const Changes> channels, size_t begin, size_t end);

}  // namespace keyreel
