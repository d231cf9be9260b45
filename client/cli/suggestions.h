// What Tab offers beyond the flags: stored names, edits, settings and types.
#pragma once

#include <vector>

#include "core/usage/completion.h"

namespace keyreel {

// Waits at most a second for the server, and says nothing of any failure.
std::vector<Suggestion> Suggest(const Typing& typing);

}  // namespace keyreel
