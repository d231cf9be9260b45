#pragma once

#include "client/workflow/session.h"

namespace keyreel {

// Moves each of the bundle's own references to its asset's newest version, unless core/edit/pins.h lets it rest, and
// notes what it did. `moved` gets the names of those assets.
absl::StatusOr<Bundle> UpdatePins(Session& session, const Bundle& bundle, std::vector<std::string>* moved = nullptr);

}  // namespace keyreel
