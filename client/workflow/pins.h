#pragma once

#include "client/workflow/session.h"

namespace keyreel {

// Moves each of the bundle's own references to its asset's newest version, unless core/edit/pins.h lets it rest, and
// notes what it did. `moved` gets the names of those assets.
absl::StatusOr<Bundle> UpdatePins(Session& session, const Bundle& bundle, std::vector<std::string>* moved = nullptr,
                                  bool one_of_many = false);

// The composed assets among `assets`, in groups that each use only those before. Shots are left out, with a note, as a
// clip that was baked from one must not replace the clip that it plays.
absl::StatusOr<std::vector<std::vector<v1::VersionInfo>>> StagesOfUpdate(Session& session,
                                                                         const std::vector<v1::VersionInfo>& assets);

}  // namespace keyreel
