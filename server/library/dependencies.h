// Gathering the stored versions that a clip or composition needs in order to play.
#pragma once

#include <map>
#include <string>

#include "keyreel/v1/manifest.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

// Adds to the manifest's dependencies whatever its pinned references need and it lacks. Gives the versions that were
// added, by the hex of their digests.
absl::StatusOr<std::map<std::string, VersionRow>> AddDependencies(const Visit& visit, v1::Manifest& manifest);

// Of the skeletons that the manifest's own pinned references are on, the one with the most joints, or none.
absl::StatusOr<Pin> LargestSkeletonUsed(const Visit& visit, const v1::Manifest& manifest);

// As LengthOf, for a valid manifest with all its dependencies.
absl::StatusOr<double> DurationOf(const v1::Manifest& manifest);

}  // namespace keyreel
