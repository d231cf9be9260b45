// What a version's references pin.
#pragma once

#include <string>
#include <vector>

#include "core/model/reference_walk.h"
#include "keyreel/v1/manifest.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

// Those of the manifest's own clip or composition.
std::vector<FoundReference> ReferencesIn(const v1::Manifest& manifest);

// The version that a stored reference pins, or none if it has no lasting ID.
Pin PinOf(const v1::Reference& reference);
Pin PinOf(const std::string& text);
std::vector<Pin> PinsIn(const v1::Manifest& manifest);
// Its skeleton, its mesh and then those, each once.
std::vector<Pin> PinsOf(const VersionRow& row, const v1::Manifest& manifest);

// Refuses a version of the wrong type for this use.
absl::Status CheckType(const VersionRow& row, Use use);

// Gives each of the manifest's own references the ID and digest of a stored version, or refuses it. Where the two
// disagree, as when the content came from another store, the digest is looked for in `project`. A reference to one of
// the manifest's dependencies is left alone.
absl::Status PinReferences(const Visit& visit, int64_t project, v1::Manifest& manifest);

}  // namespace keyreel
