// How a bundle refers to other assets. Client::Link does all of this for assets on a server.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/values.pb.h"

namespace keyreel {

// Adds the clip or composition of `part`, which must be valid and have one, with all that it needs. Gives the reference
// that finds it.
v1::Reference AddDependency(const Bundle& part, Dependencies& dependencies, const std::string& id = "",
                            const std::string& name = "");

// The dependency as an asset of its own, without a mesh.
Bundle ToBundle(const Dependency& dependency, const Dependencies& dependencies);

// Removes the dependencies that nothing refers to.
void DropUnusedDependencies(Bundle& bundle);

// Gives FAILED_PRECONDITION, naming a reference, unless the bundle has every dependency that it needs.
absl::Status CheckComplete(const Bundle& bundle);

// The seconds that a complete bundle's clip or composition lasts at a rate scale of 1. A blend space gives its longest
// sample's; what has no end, such as a blueprint, gives 0.
absl::StatusOr<double> LengthOf(const Bundle& bundle);

}  // namespace keyreel
