// Making an upload a version of an asset, with the skeleton and mesh that it needs.
#pragma once

#include "server/library/lookup.h"
#include "server/library/spool.h"

namespace keyreel {

// The project whose blobs an upload to `name` can use, if it exists yet.
absl::StatusOr<std::optional<int64_t>> ProjectFor(const Visit& visit, absl::string_view name);

// `manifest` must have a valid outline. With `request.dry_run`, the caller must undo the transaction, and `spool` need
// have the blobs only if BindingNeedsKeys.
absl::StatusOr<v1::Receipt> Publish(const Visit& visit, const v1::Publish& request, v1::Manifest manifest,
                                    Spool& spool);

}  // namespace keyreel
