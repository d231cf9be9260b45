// The tables of the trash, of purged IDs, and of what any version pins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/store/catalog.h"

namespace keyreel {

struct TrashRow {
  int64_t asset = 0;
  std::string name_key;
  absl::Time delete_time = absl::InfinitePast();
  std::string user;
};

// Frees its name.
absl::Status PutInTrash(Transaction& transaction, const AssetRow& asset, absl::Time time, const std::string& user);
// Under the name in `asset`, which must be free.
absl::Status TakeFromTrash(Transaction& transaction, const AssetRow& asset);

absl::StatusOr<TrashRow> GetTrashRow(Transaction& transaction, int64_t asset);

struct TrashFilter {
  // Matches what had this name or was under it. Empty matches everything.
  std::string folder;
  // Start at this row, whether or not it is still there.
  TrashRow from;
  int64_t limit = INT64_MAX;
  // Only projects in which this user has a role, unless it is 0.
  int64_t reader = 0;
};

// In order of name, and then of deletion.
absl::StatusOr<std::vector<TrashRow>> ListTrashRows(Transaction& transaction, const TrashFilter& filter);

// Keeps the names in a project's trash in step with its new name.
absl::Status RenameTrash(Transaction& transaction, int64_t project, const std::string& name);

// The names of what an asset's newest version pins in the trash.
absl::StatusOr<std::vector<std::string>> ListTrashedUses(Transaction& transaction, int64_t asset);

// Of each other asset that pins any version of this one, the first version that does.
absl::StatusOr<std::vector<Pin>> ListPinners(Transaction& transaction, int64_t asset);

// Removes it and its versions, and leaves its blobs. Whatever pins it must go in the same transaction.
absl::Status EraseAsset(Transaction& transaction, const AssetRow& asset);

// The project that an asset was in when it was erased, if it was.
absl::StatusOr<std::optional<int64_t>> FindErased(Transaction& transaction, int64_t asset);

}  // namespace keyreel
