// An asset's labels, comments, external IDs and notes, in an archive.
#pragma once

#include "server/library/archive_file.h"
#include "server/library/visit.h"
#include "server/store/catalog.h"

namespace keyreel {

absl::Status ExportReviews(Transaction& transaction, const AssetRow& asset, ArchiveWriter& writer);

// Each validates and stores a record of an asset whose versions have all come.
absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::Label& move);
absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::Comment& comment);
absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::ExternalId& id);
absl::Status ImportReview(const Visit& visit, const AssetRow& asset, const v1::ArchivedNotes& notes);

}  // namespace keyreel
