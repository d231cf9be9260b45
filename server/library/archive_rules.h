// What an upload would have checked, for versions that an import has put in its transaction as the archive stated them.
#pragma once

#include "server/library/visit.h"
#include "server/store/catalog.h"

namespace keyreel {

// When `user` did something, if the store can hold both.
absl::StatusOr<absl::Time> ArchivedTime(const google::protobuf::Timestamp& time, absl::string_view user);

// The row for a version of `asset`, without its pins.
absl::StatusOr<VersionRow> ArchivedRow(const AssetRow& asset, const v1::VersionInfo& info,
                                       const v1::Manifest& manifest);

// The version with the skeleton and mesh that it pins: its parts, its digest, and the types and digests of its pins.
absl::Status ValidateOwnPart(const Visit& visit, const VersionRow& row);

// The version as it is fetched, with its blobs and all that it uses. Each of those must have passed ValidateOwnPart.
absl::Status ValidateWhole(const Visit& visit, const VersionRow& row);

}  // namespace keyreel
