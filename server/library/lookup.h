// From IDs to rows, and from rows to what clients are told.
#pragma once

#include <string>

#include "core/model/id.h"
#include "keyreel/model/skeleton.h"
#include "server/store/catalog.h"
#include "server/store/store.h"
#include "server/store/temporaries.h"

namespace keyreel {

// One transaction, with what every rule needs beside it.
struct Visit {
  Transaction& transaction;
  const Store& store;
  absl::Time now;
};

// Each gives NOT_FOUND, with the way out, for what does not exist. A temporary ID has no version.
absl::StatusOr<VersionRow> LookUpVersion(const Visit& visit, const AssetId& id);
absl::StatusOr<VersionRow> LookUpVersion(const Visit& visit, absl::string_view id);
absl::StatusOr<TemporaryRow> LookUpTemporary(const Visit& visit, const AssetId& id);

v1::VersionInfo InfoOf(const Visit& visit, const VersionRow& row);
v1::VersionInfo InfoOf(const Visit& visit, const TemporaryRow& row);

// For any ID.
absl::StatusOr<v1::VersionInfo> DescribeId(const Visit& visit, absl::string_view id);

absl::StatusOr<Skeleton> GetSkeleton(Transaction& transaction, Pin pin);

}  // namespace keyreel
