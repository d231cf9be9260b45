#pragma once

#include <string>
#include <vector>

#include "keyreel/v1/asset_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

// Refuses an ID that names a version.
absl::Status RequireWhole(const AssetId& id);

// The newest version of the asset with this ID or, for a writer, of each at or under this name. Never empty.
absl::StatusOr<std::vector<VersionRow>> FindAtOrUnder(const Visit& visit, const AssetId& id);

// What `name`, which is `from` or under it, becomes when that moves to `to`.
absl::StatusOr<std::string> MovedName(absl::string_view name, absl::string_view from, absl::string_view to);

// Counts an asset, and lists it if it is among the first.
void Report(const Visit& visit, const VersionRow& row, v1::AffectedAssets& affected);

absl::StatusOr<v1::RenameResponse> RenameAssets(const Visit& visit, const v1::RenameRequest& request);

}  // namespace keyreel
