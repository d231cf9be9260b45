// Making an upload a version of an asset, with the skeleton and mesh that it needs.
#pragma once

#include <optional>

#include "server/library/lookup.h"
#include "server/library/spool.h"

namespace keyreel {

// The project whose blobs an upload to `name` can use, if it exists yet.
absl::StatusOr<std::optional<int64_t>> ProjectFor(const Visit& visit, absl::string_view name);

// `manifest` must have a valid outline, and no dependencies. With `request.dry_run`, the caller must undo the
// transaction, and `spool` need have the blobs only if BindingNeedsKeys or ComparesKeys. With an `ancestor`
// it is another asset's version, which is merged from that one.
absl::StatusOr<v1::Receipt> Publish(const Visit& visit, const v1::Publish& request, v1::Manifest manifest, Spool& spool,
                                    const std::optional<VersionRow>& ancestor = std::nullopt);

}  // namespace keyreel
