// Composed assets with sensible defaults. docs/reference/composed-assets.md says what each type starts as.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/asset.pb.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

// A valid bundle of that type, on the largest of its parts' skeletons. `dependencies` has the parts and all that they
// need: see AddDependency and Client::Include. A child montage's first part is its parent, and the rest replace that
// one's clips in order. Sections, poses and nodes are named after the parts: by `names`, if it has one for each, since
// parts with the same content share one dependency and so one name.
absl::StatusOr<Bundle> Compose(v1::AssetType type, absl::Span<const v1::Reference> parts, Dependencies dependencies,
                               absl::Span<const std::string> names = {});

}  // namespace keyreel
