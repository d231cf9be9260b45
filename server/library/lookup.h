// From IDs to rows, and from rows to what clients are told.
#pragma once

#include "core/model/id.h"
#include "keyreel/model/skeleton.h"
#include "server/library/visit.h"
#include "server/store/catalog.h"
#include "server/store/labels.h"
#include "server/store/temporaries.h"

namespace keyreel {

// Each gives NOT_FOUND, with the way out, for what does not exist. A temporary ID has no version.
// A version needs the reader role.
absl::StatusOr<VersionRow> LookUpVersion(const Visit& visit, const AssetId& id);
absl::StatusOr<VersionRow> LookUpVersion(const Visit& visit, absl::string_view id);
absl::StatusOr<TemporaryRow> LookUpTemporary(const Visit& visit, const AssetId& id);
absl::StatusOr<LabelRow> LookUpLabel(const Visit& visit, const AssetRow& asset, absl::string_view label);

// Whether it has a version's number or a label, rather than meaning the newest.
inline bool NamesVersion(const AssetId& id) { return id.version != 0 || !id.label.empty(); }

// Such as "mika, 10 minutes ago".
std::string WhoAndWhen(const Visit& visit, const std::string& user, absl::Time time);

v1::VersionInfo InfoOf(const Visit& visit, const VersionRow& row);
v1::VersionInfo InfoOf(const Visit& visit, const TemporaryRow& row);

// For any ID.
absl::StatusOr<v1::VersionInfo> DescribeId(const Visit& visit, absl::string_view id);

absl::StatusOr<Skeleton> GetSkeleton(Transaction& transaction, Pin pin);

}  // namespace keyreel
